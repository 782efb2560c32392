#include "rewrite/CountedLoop.h"
#include "clang/AST/ASTContext.h"
#include "clang/AST/StmtCXX.h"

using namespace clang;

namespace cusym {

std::optional<CountedLoop> CountedLoop::at(const Node &N, const Survey &S) {
  const auto *For = N.as<ForStmt>();
  if (!For || !For->getInit() || !For->getCond() || !For->getInc())
    return std::nullopt;
  const Node &Init = *N.child(For->getInit());
  const Node &Test = N.child(For->getCond())->inner();
  const Node &Step = N.child(For->getInc())->inner();
  CountedLoop L{&N, N.child(For->getBody()), nullptr, nullptr, nullptr};
  if (Init.is<DeclStmt>() && Init.Children.size() == 1) {
    L.Counter = dyn_cast_or_null<VarDecl>(Init.Children[0]->Initialises);
    L.From = Init.Children[0];
  } else if (const auto *Op = Init.as<BinaryOperator>();
             Op && Op->getOpcode() == BO_Assign) {
    L.Counter = Init.Children[0]->variable();
    L.From = Init.Children[1];
  }
  const auto *Compare = Test.as<BinaryOperator>();
  if (!L.Counter || !L.Counter->hasLocalStorage() || !L.Body ||
      !L.Counter->getType()->isIntegerType() || !Compare ||
      !Compare->isComparisonOp() ||
      Test.Children[0]->core().variable() != L.Counter ||
      !S.Code.of(Step).Writes.contains(L.Counter) ||
      S.Code.of(*L.Body).Writes.contains(L.Counter))
    return std::nullopt;
  const auto *Increment = Step.as<UnaryOperator>();
  L.IsInclusive = Compare->getOpcode() == BO_LE;
  if ((Compare->getOpcode() == BO_LT || L.IsInclusive) && Increment &&
      Increment->isIncrementOp())
    L.Below = Test.Children[1];
  return L;
}

bool CountedLoop::runsInFull(const Survey &S) const {
  if (!Below || !Below->core().type()->isIntegerType() ||
      !From->core().type()->isIntegerType())
    return false;
  Effects Bounds = S.Code.of(*Below);
  Bounds |= S.Code.of(From->core());
  Bounds.Writes.erase(Counter);
  const bool NamesDevice = llvm::any_of(Bounds.Reads, [&](const VarDecl *Var) {
    return !S.Known.usesOf(*Var).empty() && !isFoldable(*Var);
  });
  return !NamesDevice && !Bounds.changesAnything() &&
         !Bounds.Reads.contains(Counter) &&
         Bounds.commutesWith(S.Code.of(*Body)) && !Body->any([](const Node &N) {
           return N.is<BreakStmt, ContinueStmt, ReturnStmt, GotoStmt>();
         });
}

int64_t passesOf(const Node &Loop, const Survey &S) {
  std::optional<int64_t> From = 0, Below;
  if (const auto *Range = Loop.as<CXXForRangeStmt>()) {
    if (const ConstantArrayType *Array =
            S.Ctx.getAsConstantArrayType(Range->getRangeInit()->getType()))
      Below = Array->getSExtSize();
  } else if (const std::optional<CountedLoop> L = CountedLoop::at(Loop, S);
             L && L->Below) {
    From = S.Known.constant(*L->From);
    Below = S.Known.constant(*L->Below);
    if (From && L->IsInclusive)
      --*From;
  }
  int64_t Passes = 0;
  return From && Below && !llvm::SubOverflow(*Below, *From, Passes)
             ? std::clamp<int64_t>(Passes, 1, Often)
             : Often;
}

std::optional<CountedLoop> Coverage::of(const AccessPath &Path) {
  if (Path.Steps.size() <= Prefix || Path.Root->isConditional(&Outer))
    return std::nullopt;
  SmallVector<const Node *, 2> Loops;
  for (const Node *N = Path.Root; N != &Outer; N = N->Parent)
    if (N->isRepeated())
      Loops.insert(Loops.begin(), N->Parent);
  if (Loops.size() != Path.Steps.size() - Prefix || Loops[0] != &Outer)
    return std::nullopt;
  std::optional<CountedLoop> Outermost;
  for (size_t I = 0; I < Loops.size(); ++I) {
    const PathStep &Step = Path.Steps[Prefix + I];
    const auto [Entry, IsNew] = Full.try_emplace(Loops[I]);
    std::optional<CountedLoop> &L = Entry->second;
    if (IsNew)
      L = CountedLoop::at(*Loops[I], S);
    if (IsNew && L && !L->runsInFull(S))
      L.reset();
    if (!L || !L->Body->contains(*Path.Root) || !Step.Index || Step.Backwards ||
        Step.Index->inner().is<ExplicitCastExpr>() ||
        Step.Index->core().variable() != L->Counter)
      return std::nullopt;
    if (I == 0) {
      Outermost = L;
      continue;
    }
    const ConstantArrayType *Row =
        S.Ctx.getAsConstantArrayType(Path.Steps[Prefix + I - 1].Type);
    if (!Row || L->IsInclusive || Path.Root->In->isInstantiation() ||
        S.Known.constant(*L->From) != 0 ||
        S.Known.constant(*L->Below) != Row->getSExtSize())
      return std::nullopt;
  }
  return Outermost;
}

} // namespace cusym
