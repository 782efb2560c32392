// Where new statements can go without changing the order of evaluation.
#ifndef CUSYM_REWRITE_PLACEMENT_H
#define CUSYM_REWRITE_PLACEMENT_H

#include "cusym/facts/Effects.h"
#include "rewrite/Source.h"

namespace cusym {

struct Placement {
  /// The statement before which new ones go. Null if there is none that will
  /// do, and the expression must stay in its place.
  const Node *Anchor = nullptr;
  /// Whether the expression is the whole of Anchor.
  bool IsWhole = false;

  bool inPlace() const { return !Anchor; }
};

/// Whether other statements can be written next to \p N, given braces.
bool isAnchor(const Node &N, const Source &Src);

/// The innermost anchor that holds \p N, or null.
const Node *anchorAround(const Node &N, const Source &Src);

/// Where code with the effects \p Moved goes if it is to run as if at \p N.
/// Code that \p IsHarmless may also run where a test would have skipped it.
Placement place(const Node &N, const Effects &Moved, bool IsHarmless,
                const EffectAnalysis &Code, const Source &Src);

/// Whether \p N is in a loop of its own function.
bool isInLoop(const Node &N);

/// Whether \p Statement gives a name a meaning, other than a local variable's.
/// Text from inside it may then be wrong before it.
bool bringsNames(const Node &Statement);

/// Whether a jump could skip a declaration that is put before \p Anchor.
bool isJumpedOver(const Node &Anchor, const Source &Src);

/// Whether \p Anchor and the statements put next to it need a block.
bool needsBraces(const Node &Anchor, const Source &Src);

/// The start of the `#pragma` lines directly above \p Loc, or else \p Loc.
clang::SourceLocation aboveAnyPragma(clang::SourceLocation Loc,
                                     const Source &Src);

} // namespace cusym

#endif
