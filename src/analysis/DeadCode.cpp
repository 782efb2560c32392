#include "analysis/DeadCode.h"
#include "cusym/AccessPath.h"
#include "clang/AST/ASTContext.h"

using namespace clang;

namespace cusym {

/// Whether a jump can land in \p S. Of the case labels, only \p Taken counts
/// if it is known.
static bool hasLabel(const Stmt *S,
                     std::optional<const SwitchCase *> Taken = std::nullopt) {
  if (!S || isa<Expr, SwitchStmt>(S))
    return false;
  return isa<LabelStmt>(S) || (Taken ? S == *Taken : isa<SwitchCase>(S)) ||
         llvm::any_of(S->children(), [&](const Stmt *Child) {
           return hasLabel(Child, Taken);
         });
}

static std::optional<bool> truthOf(const Expr *Condition,
                                   const ASTContext &Ctx) {
  bool Value = false;
  if (!Condition || Condition->isValueDependent() ||
      !Condition->EvaluateAsBooleanCondition(Value, Ctx))
    return std::nullopt;
  return Value;
}

/// The child of \p S that a constant condition rules out, if any.
static const Stmt *deadChild(const Stmt &S, const ASTContext &Ctx) {
  auto Choose = [&](const Expr *Condition, const Stmt *IfTrue,
                    const Stmt *IfFalse) -> const Stmt * {
    const std::optional<bool> Value = truthOf(Condition, Ctx);
    const Stmt *Dead = Value == true ? IfFalse : IfTrue;
    return !Value || hasLabel(Dead) ? nullptr : Dead;
  };
  if (const auto *If = dyn_cast<IfStmt>(&S))
    return Choose(If->getCond(), If->getThen(), If->getElse());
  if (const auto *Op = dyn_cast<ConditionalOperator>(&S))
    return Choose(Op->getCond(), Op->getTrueExpr(), Op->getFalseExpr());
  if (const auto *Op = dyn_cast<BinaryOperator>(&S); Op && Op->isLogicalOp())
    return Op->getOpcode() == BO_LAnd
               ? Choose(Op->getLHS(), Op->getRHS(), nullptr)
               : Choose(Op->getLHS(), nullptr, Op->getRHS());
  return nullptr;
}

/// Whether control never gets to the statement after \p S.
static bool leaves(const Stmt *S, const ASTContext &Ctx) {
  if (const auto *Block = dyn_cast_or_null<CompoundStmt>(S))
    return !Block->body_empty() && leaves(Block->body_back(), Ctx);
  if (const auto *Case = dyn_cast_or_null<SwitchCase>(S))
    return leaves(Case->getSubStmt(), Ctx);
  if (const auto *If = dyn_cast_or_null<IfStmt>(S)) {
    const std::optional<bool> Value = truthOf(If->getCond(), Ctx);
    return Value && !hasLabel(If) &&
           leaves(*Value ? If->getThen() : If->getElse(), Ctx);
  }
  if (const auto *E = dyn_cast_or_null<Expr>(S)) {
    const auto *Function = dyn_cast<CallExpr>(E->IgnoreImplicit());
    return isa<CXXThrowExpr>(E->IgnoreImplicit()) ||
           (Function && Function->getDirectCallee() &&
            Function->getDirectCallee()->isNoReturn());
  }
  return isa_and_nonnull<ReturnStmt, BreakStmt, ContinueStmt>(S);
}

/// The label that \p Switch jumps to, or null for none, if that is a constant.
static std::optional<const SwitchCase *> takenCase(const SwitchStmt *Switch,
                                                   const ASTContext &Ctx) {
  auto ValueOf = [&](const Expr *E) {
    return E && !E->isValueDependent() ? E->getIntegerConstantExpr(Ctx)
                                       : std::nullopt;
  };
  const std::optional<llvm::APSInt> Value =
      Switch ? ValueOf(Switch->getCond()) : std::nullopt;
  if (!Value)
    return std::nullopt;
  const SwitchCase *Default = nullptr;
  for (const SwitchCase *Label = Switch->getSwitchCaseList(); Label;
       Label = Label->getNextSwitchCase()) {
    const auto *Case = dyn_cast<CaseStmt>(Label);
    if (!Case) {
      Default = Label;
      continue;
    }
    const std::optional<llvm::APSInt> Own = ValueOf(Case->getLHS());
    if (!Own || Case->getRHS())
      return std::nullopt;
    if (llvm::APSInt::isSameValue(*Own, *Value))
      return Case;
  }
  return Default;
}

void eachChild(const Node &N,
               llvm::function_ref<void(const Stmt *, bool)> Visit) {
  const ASTContext &Ctx = N.In->Owner->getASTContext();
  if (!N.is<CompoundStmt>()) {
    const Stmt *Dead = deadChild(*N.S, Ctx);
    for (const Stmt *Child : N.S->children())
      Visit(Child, Child != Dead);
    return;
  }
  const std::optional<const SwitchCase *> Taken =
      takenCase(N.parentAs<SwitchStmt>(), Ctx);
  bool Runs = !Taken;
  for (const Stmt *Child : N.S->children()) {
    Runs = Runs || hasLabel(Child, Taken);
    Visit(Child, Runs);
    Runs = Runs && !leaves(Child, Ctx);
  }
}

bool isSwitchedOff(const Node &Start, const CodeIndex &Index) {
  for (const Node *N = &Start; N->Parent; N = N->Parent) {
    const auto *If = N->parentAs<IfStmt>();
    const auto *Op = N->parentAs<ConditionalOperator>();
    if (!N->isBranch() || (!If && !Op))
      continue;
    const Node *Test = N->Parent->child(If ? If->getCond() : Op->getCond());
    if (!Test)
      continue;
    bool Needs = N->S == (If ? If->getThen() : Op->getTrueExpr());
    if (const auto *Not = Test->core().as<UnaryOperator>();
        Not && Not->getOpcode() == UO_LNot) {
      Test = Test->core().Children[0];
      Needs = !Needs;
    }
    // A local flag may be set in the device pass only.
    if (const std::optional<int64_t> Value = constantValue(*Test, Index);
        Value && (*Value != 0) != Needs)
      return true;
    const auto *Flag = dyn_cast_or_null<ParmVarDecl>(Test->core().variable());
    if (!Flag || Flag->getDeclContext() != N->In->function() ||
        !Index.isUnchanged(*Flag))
      continue;
    bool HasCaller = false;
    const bool AllRefuse =
        llvm::all_of(N->In->Callers, [&](const Node *Caller) {
          if (Caller->In->Declared == Side::Device)
            return true;
          HasCaller = true;
          const std::optional<Call> C = Call::at(*Caller);
          const Node *Argument =
              C ? C->arg(static_cast<int>(Flag->getFunctionScopeIndex()))
                : nullptr;
          const std::optional<int64_t> Value =
              Argument ? constantValue(*Argument, Index) : std::nullopt;
          return Value && (*Value != 0) != Needs;
        });
    if (HasCaller && AllRefuse)
      return true;
  }
  return false;
}

bool isSizeChecked(const Node &Copy) {
  bool Asks = false, Tests = false;
  for (const Node *Root : Copy.In->Roots)
    Root->each([&](const Node &N) {
      const std::optional<Call> C =
          N.First < Copy.First ? Call::at(N) : std::nullopt;
      Asks |= C && C->name() == "cudaGetSymbolSize";
      const auto *Op = N.as<BinaryOperator>();
      Tests |=
          Asks && N.First < Copy.First && Op && Op->isComparisonOp() &&
          Op->getLHS()->getType()->isUnsignedIntegerType() &&
          !Op->getLHS()->IgnoreParenImpCasts()->getType()->isEnumeralType();
    });
  return Tests;
}

bool isCompileTime(const Node &N) {
  for (const Node *Up = &N; Up; Up = Up->Parent)
    if (const auto *Var = dyn_cast_or_null<VarDecl>(Up->Initialises))
      return Var->isConstexpr() && !Var->getType()->isPointerType() &&
             !Var->getType()->isReferenceType();
  return false;
}

} // namespace cusym
