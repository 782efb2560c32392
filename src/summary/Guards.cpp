#include "summary/Guards.h"
#include "cusym/facts/Workload.h"

using namespace clang;

namespace cusym::summary {

Guards::Guards(const Body &B, const Facts &F)
    : F(F), First(B.Roots.front()->First),
      Innermost(B.Roots.back()->Last - First + 1) {
  for (const Node *Root : B.Roots)
    visit(*Root, nullptr);
}

SmallVector<const Node *, 4> Guards::conditionsAt(const Node &N) const {
  SmallVector<const Node *, 4> All;
  for (const Test *Each = Innermost[N.First - First]; Each; Each = Each->Outer)
    All.push_back(Each->Condition);
  return All;
}

const Guards::Test *Guards::after(const Test *Outer, const Node &Condition,
                                  Guard Own) {
  if (Outer && Outer->Sum.Kind != Guard::None)
    Own = Own.Kind == Guard::None ? Outer->Sum
                                  : Guard{std::max(Own.Kind, Outer->Sum.Kind)};
  return &Tests.emplace_back(Test{&Condition, Outer, Own});
}

/// Whether \p N has a value that comes from outside its function.
static bool isSetting(const Node &N) {
  const VarDecl *Var = N.variable();
  return N.is<MemberExpr, CallExpr>() ||
         (Var && (!Var->isLocalVarDecl() || Var->getType()->isBooleanType()));
}

/// The guard of code that runs if \p Condition \p Holds.
Guard Guards::classify(const Node &Condition, bool Holds) const {
  const Node *Tested = &Condition.core();
  if (const Node *Operand = Tested->operandOf(UO_LNot))
    return classify(*Operand, !Holds);
  const auto *Op = Tested->as<BinaryOperator>();
  if (Op && Op->isLogicalOp())
    return {std::max(classify(*Tested->Children[0], Holds).Kind,
                     classify(*Tested->Children[1], Holds).Kind)};
  if (Op && Op->isRelationalOp())
    return {Guard::Data};
  if (F.constant(Condition))
    return {};
  const bool IsOfStatus = Tested->any(
      [](const Node &N) { return N.is<Expr>() && isStatus(N.type()); });
  std::optional<int64_t> Value = 0;
  if (Op && Op->isEqualityOp()) {
    const Node &Other = *Tested->Children[1];
    Value = Other.isNull() ? 0 : F.constant(Other);
    Holds = Holds != (Op->getOpcode() == BO_EQ);
    Tested = Value ? &Tested->Children[0]->core() : Tested;
  }
  // From here on, Holds says that Tested differs from Value.
  if (Tested->type()->isPointerType() && !IsOfStatus)
    return {Holds ? Guard::None : Guard::Mode};
  if (const auto *Parameter = dyn_cast_or_null<ParmVarDecl>(Tested->variable());
      Parameter && Value && F.stores().isUnchanged(*Parameter) &&
      Parameter->getDeclContext() == Tested->In->function())
    return {IsOfStatus ? Guard::None : Guard::Mode,
            static_cast<int>(Parameter->getFunctionScopeIndex()), *Value,
            !Holds};
  if (IsOfStatus)
    return {};
  return {Tested->any(isSetting) ? Guard::Mode : Guard::Data};
}

/// Whether \p N can skip what follows it, for another reason than a failure.
static bool jumpsOut(const Node &N, const Facts &F, bool IsInLoop = false) {
  if (N.is<BreakStmt, ContinueStmt>())
    return !IsInLoop;
  if (N.is<ReturnStmt, GotoStmt>())
    return !returnsFailure(N, F);
  IsInLoop |= N.is<ForStmt, CXXForRangeStmt, WhileStmt, DoStmt, SwitchStmt>();
  return !N.is<Expr>() && llvm::any_of(N.Children, [&](const Node *Part) {
    return jumpsOut(*Part, F, IsInLoop);
  });
}

const Guards::Test *Guards::visitBranches(const Node &N, const Node &Condition,
                                          const Test *Under) {
  const auto *Op = N.as<BinaryOperator>();
  const auto Count = llvm::count_if(N.Children, std::mem_fn(&Node::isBranch));
  const Test *Rest = Under;
  bool Holds = !Op || Op->getOpcode() == BO_LAnd;
  for (const Node *Part : N.Children) {
    if (!Part->isBranch()) {
      visit(*Part, Under);
      continue;
    }
    Guard Own =
        N.is<SwitchStmt>() ? Guard{Guard::Mode} : classify(Condition, Holds);
    // A pointer that chooses between two ways is a flag.
    if (Count > 1 && Own.Kind == Guard::None && Own.Position < 0)
      Own = classify(Condition, !Holds);
    const Test *Inside = after(Under, Condition, Own);
    const Test *End = visit(*Part, Inside);
    if (jumpsOut(*Part, F, N.is<SwitchStmt>()))
      Rest = after(Rest, Condition,
                   End != Inside        ? Guard{End->Sum.Kind}
                   : N.is<SwitchStmt>() ? Own
                                        : classify(Condition, !Holds));
    Holds = false;
  }
  return Rest;
}

/// Returns the tests that what follows \p N is under.
const Guards::Test *Guards::visit(const Node &N, const Test *Under) {
  Innermost[N.First - First] = Under;
  const Stmt *Condition = nullptr;
  if (const auto *If = N.as<IfStmt>())
    Condition = If->getCond();
  else if (const auto *Switch = N.as<SwitchStmt>())
    Condition = Switch->getCond();
  else if (N.is<Expr>() && N.Children.size() > 1 && N.Children[1]->isBranch())
    Condition = N.Children[0]->S;
  if (const Node *Own = N.child(Condition))
    return visitBranches(N, *Own, Under);

  if (const auto *For = N.as<ForStmt>())
    Condition = For->getCond();
  else if (const auto *While = N.as<WhileStmt>())
    Condition = While->getCond();
  const Test *Now = Under;
  for (const Node *Part : N.Children) {
    Now = visit(*Part, Now);
    if (Part->S == Condition)
      Now = after(Now, *Part, {});
  }
  // A program that asks where memory is may then choose by any means.
  if (const std::optional<Call> C = Call::at(N); C && C->arg(Role::Address))
    return after(Now, N, {Guard::Mode});
  return Now != Under && !N.is<Expr, CompoundStmt>() && !jumpsOut(N, F) ? Under
                                                                        : Now;
}

} // namespace cusym::summary
