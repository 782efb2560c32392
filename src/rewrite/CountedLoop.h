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

/// This many copies cost about half a millisecond.
constexpr int64_t Often = 65;

/// How many passes the loop statement \p Loop can make, or Often for any more.
int64_t passesOf(const Node &Loop, const Survey &S);

/// Which rows of an array one loop visits. The array is the part of a variable
/// that the first \p Prefix steps of a path lead to.
class Coverage {
public:
  Coverage(const Node &Outer, size_t Prefix, const Survey &S)
      : Outer(Outer), Prefix(Prefix), S(S) {}

  /// The loop, if in running it the subscripts of \p Path visit exactly the
  /// rows From to Below, in full.
  std::optional<CountedLoop> of(const AccessPath &Path);

private:
  const Node &Outer;
  size_t Prefix;
  const Survey &S;
  /// The loops met so far, and those of them that run in full.
  llvm::DenseMap<const Node *, std::optional<CountedLoop>> Full;
};

} // namespace cusym

#endif
