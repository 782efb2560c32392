// Decides from a flow's ends whether host code misuses a shadow.
#include "analysis/DeadCode.h"
#include "cusym/Analysis.h"
#include "clang/AST/ASTContext.h"

using namespace clang;

namespace cusym {

/// Whether every compiler gives the host the right value for \p U without
/// looking at the shadow.
static bool isFolded(const Use &U, const CodeIndex &Index) {
  const Node &Part = widestPart(*U.Ref);
  const Node *Load = Part.Parent;
  while (Load && (Load->isWrapper() || Load->is<ConditionalOperator>()))
    Load = Load->Parent;
  if (!Load || !Load->isCast(CK_LValueToRValue))
    return false;
  if (U.Var->getType()->isScalarType())
    return &Part == U.Ref;
  if (!U.Var->getAnyInitializer() || !U.Ref->variable()->isConstexpr())
    return false;
  Expr::EvalResult Value;
  return U.Ref->as<DeclRefExpr>()->isNonOdrUse() ||
         (!Load->expr()->isValueDependent() &&
          Load->expr()->EvaluateAsRValue(Value, Index.context()));
}

/// The lower the rank, the better \p F explains what goes wrong. Ends that are
/// no fault have none.
static std::optional<int> rankOf(const Fate &F) {
  switch (F.Is) {
  case Fate::Device:
  case Fate::Freed:
    return 0;
  case Fate::CopySource:
  case Fate::CopyDestination:
    return F.Expected == Fate::Placement::Device ? 0 : 2;
  case Fate::Write:
  case Fate::Update:
    return 1;
  case Fate::AnyMemory:
  case Fate::LibraryWrite:
    return 2;
  case Fate::LibraryRead:
    return 3;
  case Fate::Read:
    return 4;
  default:
    return std::nullopt;
  }
}

static Mistake mistakeOf(const Fate &Cause, const VarDecl &Var) {
  const bool Reads = Cause.Is == Fate::Read || Cause.Is == Fate::LibraryRead ||
                     (Cause.Is == Fate::CopySource && rankOf(Cause) != 0);
  if ((Reads || Cause.Is == Fate::AnyMemory) && isFoldable(Var))
    return Mistake::HostConstRead;
  if (Cause.Is == Fate::Write || Cause.Is == Fate::Update)
    return Mistake::HostWrite;
  if (Cause.Is == Fate::Read ||
      (Cause.Is == Fate::LibraryRead && Cause.At->expr()->isGLValue()))
    return Mistake::HostRead;
  return Mistake::HostAddress;
}

void Analysis::judgeUse(const Use &U) {
  if (Explained.contains(U.Ref) ||
      (isFoldable(*U.Var) && (isFolded(U, Index) || isCompileTime(*U.Ref))))
    return;
  const bool MayBeHandle = llvm::any_of(U.Ends.Fates, [](const Fate &F) {
    return F.Is == Fate::Symbol || F.isUnknown();
  });
  const Fate *Cause = nullptr;
  for (const Fate &F : U.Ends.Fates) {
    const std::optional<int> Rank = rankOf(F);
    if (!Rank || (F.Doubtful && MayBeHandle) || (Rank != 0 && isStaged(*U.Var)))
      continue;
    if (!Cause || Rank < rankOf(*Cause))
      Cause = &F;
  }
  if (Cause)
    add({mistakeOf(*Cause, *U.Var),
         U.Ref->expr()->getExprLoc(),
         U.Ref,
         U.Var,
         &U,
         nullptr,
         *Cause,
         0,
         {}});
}

} // namespace cusym
