// The values of expressions, and what a branch says about them.
#include "facts/Evaluator.h"
#include "clang/AST/ASTContext.h"
#include "llvm/Support/CheckedArithmetic.h"

using namespace clang;

namespace cusym {

static Range ofTruth(std::optional<bool> Truth) {
  return Truth ? Range::of(*Truth) : Range{0, 1};
}

/// The values that stand in the relation \p Op to \p Bound.
static Range satisfying(BinaryOperatorKind Op, int64_t Bound) {
  switch (Op) {
  case BO_EQ:
    return Range::of(Bound);
  case BO_NE:
    return Range::allBut(Bound);
  case BO_LT:
  case BO_LE:
    return {INT64_MIN, Bound,
            Op == BO_LT ? std::optional(Bound) : std::nullopt};
  default:
    return {Bound, INT64_MAX,
            Op == BO_GT ? std::optional(Bound) : std::nullopt};
  }
}

static bool isComparison(const BinaryOperator *Op) {
  return Op && (Op->isEqualityOp() || Op->isRelationalOp());
}

static bool isTruthCast(const Node &N) {
  return N.isCast(CK_IntegralToBoolean) || N.isCast(CK_PointerToBoolean);
}

/// Whether the cast \p N changes no value that a program is likely to have.
static bool keepsValue(const Node &N) {
  const ASTContext &Ctx = N.In->Owner->getASTContext();
  return N.isCast(CK_NoOp) || N.isCast(CK_UserDefinedConversion) ||
         (N.isCast(CK_BitCast) && N.type()->isPointerType()) ||
         (N.isCast(CK_IntegralCast) &&
          Ctx.getIntWidth(N.type()) >= Ctx.getIntWidth(N.Children[0]->type()));
}

/// The operand of a hint to the optimiser, as in likely().
static const Node *hinted(const Node &N) {
  const auto *E = N.as<CallExpr>();
  return E && E->getBuiltinCallee() == Builtin::BI__builtin_expect &&
                 N.Children.size() == 3
             ? N.Children[1]
             : nullptr;
}

Range Evaluator::constant(const Node &N) const {
  const ASTContext &Ctx = Owner.Index.context();
  Expr::EvalResult Result;
  // Clang would evaluate all the arguments of an ordinary call, and then fail.
  const FunctionDecl *Callee =
      N.is<CallExpr>() ? N.as<CallExpr>()->getDirectCallee() : nullptr;
  if (N.type()->isIntegralOrEnumerationType() &&
      (!Callee || Callee->isConstexpr() || Callee->getBuiltinID()) &&
      N.expr()->EvaluateAsInt(Result, Ctx))
    if (const std::optional<int64_t> Value = Result.Val.getInt().tryExtValue())
      return Range::of(*Value);
  return N.type()->isBooleanType() ? ofTruth(std::nullopt) : Range();
}

Range Evaluator::value(const Node &Outer) {
  const Node &N = Outer.inner();
  if (!N.is<Expr>() || N.expr()->isValueDependent() ||
      N.expr()->containsErrors() ||
      !(N.type()->isIntegralOrEnumerationType() || N.type()->isPointerType() ||
        N.type()->isNullPtrType()))
    return {};
  if (!Steps.spend(N))
    return constant(N);
  if (N.is<CXXNullPtrLiteralExpr, ImplicitValueInitExpr>())
    return Range::of(0);
  if (N.operandOf(UO_AddrOf) || N.is<CXXThisExpr, CXXNewExpr>())
    return Range::when(true);
  if (N.is<CastExpr>())
    return cast(N);
  if (N.is<BinaryOperator>())
    return binary(N);
  if (const Node *Operand = N.operandOf(UO_LNot)) {
    const std::optional<bool> Truth = value(*Operand).truth();
    return ofTruth(Truth ? std::optional(!*Truth) : std::nullopt);
  }
  if (N.is<ConditionalOperator>()) {
    if (const std::optional<bool> Truth = value(*N.Children[0]).truth())
      return value(*N.Children[*Truth ? 1 : 2]);
    return value(*N.Children[1]).join(value(*N.Children[2]));
  }
  if (N.is<InitListExpr>())
    return N.Children.empty() ? Range::of(0) : value(*N.Children[0]);
  const std::optional<Call> C = Call::at(N);
  return C ? call(*C) : constant(N);
}

/// The initialiser of the local that \p Object names, if working it out again
/// gives the same value: as for "bool onHost = !onGpu".
const Node *Evaluator::formula(const Node &Object) const {
  const VarDecl *Var = Object.inner().variable();
  const Node *Init =
      Var && Var->hasLocalStorage() && Owner.Changes.isUnchanged(*Var)
          ? Owner.Index.initialiser(Var)
          : nullptr;
  return Init && !Init->any([&](const Node &N) {
    const Decl *Input = holderAt(N);
    return N.is<CallExpr>() || N.variable() == Var ||
           (Input && !Owner.Changes.isReadOnly(Input));
  })
             ? Init
             : nullptr;
}

Range Evaluator::load(const Node &Load) {
  const Node &Object = Load.Children[0]->inner();
  if (Object.type().isVolatileQualified())
    return {};
  if (Object.is<ConditionalOperator>() || Object.expr()->isPRValue())
    return value(Object);
  Range Result = constant(Load);
  if (Result.exact())
    return Result;
  auto Refine = [&](const Range &Known) {
    Result = Result.meet(Known).value_or(Result);
  };
  if (const VarDecl *Var = Object.variable(); Var && Var->hasGlobalStorage())
    Refine(Owner.fixedValue(*Var));
  if (Run.Progress == Invocation::Done)
    Refine(Run.Solved.Values.lookup(&Load));
  Constants Found;
  describeObject(Object, {nullptr, {}}, Found);
  if (const auto It = Found.find({nullptr, {}}); It != Found.end())
    Refine(It->second);
  if (const Node *Init = Result.exact() ? nullptr : formula(Object))
    Refine(value(*Init));
  return Result;
}

Range Evaluator::cast(const Node &N) {
  if (N.isCast(CK_LValueToRValue))
    return load(N);
  if (N.isCast(CK_NullToPointer))
    return Range::of(0);
  if (N.isCast(CK_ArrayToPointerDecay) || N.isCast(CK_FunctionToPointerDecay))
    return Range::when(true);
  if (!isTruthCast(N) && !keepsValue(N) && !N.isCast(CK_IntegralCast))
    return constant(N);
  const Range Operand = value(*N.Children[0]);
  if (isTruthCast(N))
    return ofTruth(Operand.truth());
  if (!N.isCast(CK_IntegralCast))
    return Operand;
  if (const std::optional<int64_t> Value = Operand.exact()) {
    llvm::APSInt Converted = llvm::APSInt::get(*Value).extOrTrunc(
        Owner.Index.context().getIntWidth(N.type()));
    Converted.setIsSigned(N.type()->isSignedIntegerOrEnumerationType());
    const std::optional<int64_t> Result = Converted.tryExtValue();
    return Result ? Range::of(*Result) : Range();
  }
  // A negative number becomes a large one.
  const bool MayWrap = N.type()->isUnsignedIntegerType() && Operand.Low < 0 &&
                       (Operand.Low != INT64_MIN || Operand.High < 0);
  return keepsValue(N) && !MayWrap ? Operand : constant(N);
}

static std::optional<int64_t> compute(BinaryOperatorKind Op, int64_t L,
                                      int64_t R) {
  switch (Op) {
  case BO_Add:
    return llvm::checkedAdd(L, R);
  case BO_Sub:
    return llvm::checkedSub(L, R);
  case BO_Mul:
    return llvm::checkedMul(L, R);
  case BO_Div:
  case BO_Rem:
    return R > 0 ? std::optional(Op == BO_Div ? L / R : L % R) : std::nullopt;
  case BO_And:
    return L & R;
  case BO_Or:
    return L | R;
  case BO_Xor:
    return L ^ R;
  case BO_Shl:
    return R >= 0 && R < 63 ? llvm::checkedMul(L, int64_t{1} << R)
                            : std::nullopt;
  case BO_Shr:
    return R >= 0 && R < 63 ? std::optional(L >> R) : std::nullopt;
  default:
    return std::nullopt;
  }
}

Range Evaluator::binary(const Node &N) {
  const auto &Op = *N.as<BinaryOperator>();
  if (Op.isCommaOp())
    return value(*N.Children[1]);
  if (Op.isAssignmentOp() || Op.isPtrMemOp() ||
      (N.type()->isPointerType() && Op.isAdditiveOp()))
    return {};
  const Range L = value(*N.Children[0]), R = value(*N.Children[1]);
  if (Op.isLogicalOp()) {
    const bool Decisive = Op.getOpcode() == BO_LOr;
    if (L.truth() == Decisive || R.truth() == Decisive)
      return Range::of(Decisive);
    return ofTruth(L.truth() ? R.truth() : std::nullopt);
  }
  const std::optional<int64_t> Left = L.exact(), Right = R.exact();
  if (isComparison(&Op) && (Left || Right)) {
    const Range &Open = Right ? L : R;
    const BinaryOperatorKind Relation =
        Right ? Op.getOpcode()
              : BinaryOperator::reverseComparisonOp(Op.getOpcode());
    const int64_t Bound = Right.value_or(Left.value_or(0));
    const bool MayHold = Open.meet(satisfying(Relation, Bound)).has_value();
    if (!MayHold || !Open.meet(satisfying(
                        BinaryOperator::negateComparisonOp(Relation), Bound)))
      return Range::of(MayHold);
  }
  return arithmetic(Op.getOpcode(), L, R, N);
}

Range Evaluator::arithmetic(BinaryOperatorKind Op, const Range &L,
                            const Range &R, const Node &N) const {
  const std::optional<int64_t> Result =
      L.exact() && R.exact() ? compute(Op, L.Low, R.Low) : std::nullopt;
  // Outside this range the expression's own type would wrap.
  const unsigned Width = Owner.Index.context().getIntWidth(N.type());
  if (Result && (N.type()->isSignedIntegerType()
                     ? llvm::isIntN(Width, *Result)
                     : *Result >= 0 && llvm::isUIntN(Width, *Result)))
    return Range::of(*Result);
  return constant(N);
}

Range Evaluator::call(const Call &C) {
  if (const Node *Operand = hinted(*C.At))
    return value(*Operand);
  // The path on which a call gives a variable its value is that of success.
  if (On && On->Mark.At == C.At && C.arg(Role::Result))
    return Range::of(0);
  SmallVector<QualType, 2> Types;
  for (const Node *Operand : {C.Object, C.arg(0)})
    if (const auto *Typeid =
            Operand ? Operand->inner().as<CXXTypeidExpr>() : nullptr;
        Typeid && !Typeid->isPotentiallyEvaluated())
      Types.push_back(Typeid->isTypeOperand()
                          ? Typeid->getTypeOperand(Owner.Index.context())
                          : Typeid->getExprOperand()->getType());
  if (Types.size() == 2 &&
      (C.isOperator(OO_EqualEqual) || C.isOperator(OO_ExclaimEqual)))
    return Range::of(Owner.Index.context().hasSameUnqualifiedType(
                         Types[0], Types[1]) == C.isOperator(OO_EqualEqual));
  const auto It = Run.Solved.Values.find(C.At);
  return It == Run.Solved.Values.end() ? constant(*C.At) : It->second;
}

/// Takes it that \p Outer has one of the values \p Allowed, and learns from
/// that what it can about the cells. False if there is no such value.
bool Evaluator::narrow(const Node &Outer, const Range &Allowed) {
  const Node &N = Outer.inner();
  const std::optional<Range> Left = value(N).meet(Allowed);
  if (!Left || Steps.isSpent())
    return Left.has_value();
  if (N.isCast(CK_LValueToRValue)) {
    const Node &Object = *N.Children[0];
    if (const std::optional<Cell> Where = locate(Object);
        Where && !Object.type().isVolatileQualified() &&
        Run.Progress != Invocation::Completing)
      set(*Where, *Left);
    const Node *Init = formula(Object);
    return !Init || narrow(*Init, *Left);
  }
  if (const Node *Operand = hinted(N))
    return narrow(*Operand, *Left);
  if (keepsValue(N)) {
    // Of a signed number that was made unsigned, a lower bound says little.
    const bool MayWrap = N.isCast(CK_IntegralCast) &&
                         N.type()->isUnsignedIntegerType() &&
                         !value(*N.Children[0]).meet(Range{0, INT64_MAX});
    const bool IsSmall = !Left->exact() || llvm::isInt<32>(Left->Low);
    return MayWrap || !IsSmall || narrow(*N.Children[0], *Left);
  }
  const std::optional<bool> Truth = Left->truth();
  if (!Truth)
    return true;
  if (isTruthCast(N) || N.operandOf(UO_LNot))
    return narrow(*N.Children[0], Range::when(*Truth == isTruthCast(N)));
  const auto *Op = N.as<BinaryOperator>();
  if (Op && Op->getOpcode() == (*Truth ? BO_LAnd : BO_LOr))
    return narrow(*N.Children[0], Range::when(*Truth)) &&
           narrow(*N.Children[1], Range::when(*Truth));
  if (!isComparison(Op))
    return true;
  const BinaryOperatorKind Relation =
      *Truth ? Op->getOpcode()
             : BinaryOperator::negateComparisonOp(Op->getOpcode());
  if (const std::optional<int64_t> Bound = value(*N.Children[1]).exact())
    return narrow(*N.Children[0], satisfying(Relation, *Bound));
  const std::optional<int64_t> Bound = value(*N.Children[0]).exact();
  return !Bound ||
         narrow(
             *N.Children[1],
             satisfying(BinaryOperator::reverseComparisonOp(Relation), *Bound));
}

/// The values that lead to \p Label.
static Range valuesOf(const CaseStmt &Label, const ASTContext &Ctx) {
  auto ValueOf = [&](const Expr *E) {
    const std::optional<llvm::APSInt> Value =
        E->isValueDependent() ? std::nullopt : E->getIntegerConstantExpr(Ctx);
    return Value ? Value->tryExtValue() : std::nullopt;
  };
  const std::optional<int64_t> Low = ValueOf(Label.getLHS());
  const std::optional<int64_t> High =
      Label.getRHS() ? ValueOf(Label.getRHS()) : Low;
  return Low && High ? Range{*Low, *High} : Range();
}

bool Evaluator::take(const ControlFlow::Block &From,
                     const ControlFlow::Edge &E) {
  const ASTContext &Ctx = Owner.Index.context();
  switch (E.Kind) {
  case ControlFlow::Edge::IfTrue:
  case ControlFlow::Edge::IfFalse:
    return narrow(*From.Test, Range::when(E.Kind == ControlFlow::Edge::IfTrue));
  case ControlFlow::Edge::IfReturns: {
    const std::optional<Call> C =
        Call::at(Run.flow().step(From.Steps.Last)->inner());
    const Invocation::Solution *Inner = C ? outcome(*C) : nullptr;
    return !Inner || Inner->Returns;
  }
  case ControlFlow::Edge::Case:
    return narrow(*From.Test, valuesOf(*E.Label, Ctx));
  case ControlFlow::Edge::Default:
    return llvm::all_of(From.Edges, [&](const ControlFlow::Edge &Other) {
      const std::optional<int64_t> Taken =
          Other.Label ? valuesOf(*Other.Label, Ctx).exact() : std::nullopt;
      return !Taken ||
             Evaluator(Run, On).narrow(*From.Test, Range::allBut(*Taken));
    });
  default:
    return true;
  }
}

} // namespace cusym
