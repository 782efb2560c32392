// Recognises loops of the form for (int i = A; i < B; ++i).
#ifndef CUSYM_REWRITE_COUNTEDLOOP_H
#define CUSYM_REWRITE_COUNTEDLOOP_H

#include "rewrite/Editor.h"

namespace cusym {

struct CountedLoop {
  const Node *Loop, *Body;
  const clang::VarDecl *Counter;
  const Node *From, *Below;
  /// Whether the test is <=, so that the end is one past Below.
  bool IsInclusive = false;

  /// The loop at \p N, if only its header changes the counter.
  static std::optional<CountedLoop> at(const Node &N, const Survey &S);
  /// Whether every pass from From to Below is made, with the bounds as they
  /// were before the loop.
  bool runsInFull(const Survey &S) const;
};

/// The loop \p Outer, if in running it the subscripts of \p Path visit exactly
/// the rows From to Below of the array reached after \p Prefix steps, in full.
std::optional<CountedLoop> coveringLoop(const AccessPath &Path, size_t Prefix,
                                        const Node &Outer, const Survey &S);

} // namespace cusym

#endif
