// Works out the values of expressions.
#include "simulation/Machine.h"
#include "clang/AST/RecordLayout.h"
#include "llvm/ADT/bit.h"

using namespace clang;

namespace cusym::simulation {

static Value real(double Number) {
  return Number == 0 ? Value::of(0)
                     : Value::of(llvm::bit_cast<int64_t>(Number), Value::Real);
}

/// \p V, as a value that is computed from \p A and \p B.
static Value derived(const Value &A, const Value &B = {}, Value V = {}) {
  V.IsPerThread = A.IsPerThread || B.IsPerThread;
  V.IsInput = A.IsInput || B.IsInput;
  return V;
}

std::optional<int64_t> Machine::constantAt(const Node &N) {
  const auto [Entry, IsNew] = Literals.try_emplace(N.S);
  if (Expr::EvalResult Result; IsNew && !N.expr()->isValueDependent() &&
                               N.type()->isIntegralOrEnumerationType() &&
                               N.expr()->EvaluateAsInt(Result, Ctx))
    Entry->second = Result.Val.getInt().extOrTrunc(64).getSExtValue();
  return Entry->second;
}

Value Machine::convert(const Value &V, QualType To) {
  Value New = V;
  if (To->isBooleanType()) {
    New = V.truth()
              ? Value::of(*V.truth())
              : derived(V, {},
                        Now.Mem.numbers().apply(BO_NE, V, Value::of(0), false));
    std::tie(New.Lacks, New.From) = std::tie(V.Lacks, V.From);
  } else if (const unsigned Width = Ctx.getIntWidth(To); Width > 64) {
    New = derived(V);
  } else if (V.integer()) {
    New.Number = To->isSignedIntegerOrEnumerationType()
                     ? llvm::SignExtend64(V.Number, Width)
                     : static_cast<int64_t>(
                           V.Number & llvm::maskTrailingOnes<uint64_t>(Width));
  } else if (Width < 32) {
    New.Id = 0;
  }
  return New;
}

static std::optional<int64_t> arithmetic(BinaryOperatorKind Op, int64_t L,
                                         int64_t R, bool IsSigned) {
  const llvm::APSInt A(llvm::APInt(64, L, true), !IsSigned),
      B(llvm::APInt(64, R, true), !IsSigned);
  auto Bits = [](const llvm::APInt &Result) { return Result.getSExtValue(); };
  switch (Op) {
  case BO_Add:
    return Bits(A + B);
  case BO_Sub:
    return Bits(A - B);
  case BO_Mul:
    return Bits(A * B);
  case BO_Div:
  case BO_Rem:
    return R > 0 ? std::optional(Bits(Op == BO_Div ? A / B : A % B))
                 : std::nullopt;
  case BO_Shl:
  case BO_Shr:
    return R >= 0 && R < 64
               ? std::optional(Bits(Op == BO_Shl ? A << R : A >> R))
               : std::nullopt;
  case BO_And:
    return L & R;
  case BO_Or:
    return L | R;
  case BO_Xor:
    return L ^ R;
  case BO_LT:
  case BO_GE:
    return (A < B) == (Op == BO_LT);
  case BO_GT:
  case BO_LE:
    return (A > B) == (Op == BO_GT);
  case BO_EQ:
  case BO_NE:
    return (L == R) == (Op == BO_EQ);
  default:
    return std::nullopt;
  }
}

Value Machine::advance(const Value &Pointer, const Value &Count,
                       QualType Element, int64_t Sign) {
  need(Count, Need::AsTerm);
  const std::optional<int64_t> Stride =
      Element->isVoidType() ? 1 : bytesOf(Element);
  int64_t Bytes = 0;
  const bool IsKnown = Stride && Count.integer() &&
                       !llvm::MulOverflow(Count.Number, Sign * *Stride, Bytes);
  Value V = Pointer.moved(IsKnown ? std::optional(Bytes) : std::nullopt);
  V.IsPerThread |= Count.IsPerThread;
  return V;
}

Value Machine::bytesFor(const Value &Count, QualType Type) const {
  Value Bytes = Count;
  const std::optional<int64_t> Stride = bytesOf(Type);
  return Stride && !llvm::MulOverflow(Count.Number, *Stride, Bytes.Number)
             ? Bytes
             : Value();
}

Value Machine::compute(BinaryOperatorKind Op, const Value &L, const Value &R,
                       const Node &Left, QualType Type) {
  const QualType Operands = Left.type();
  const bool Compares = BinaryOperator::isComparisonOp(Op);
  if (Type->isPointerType())
    return Operands->isPointerType()
               ? advance(L, R, Type->getPointeeType(), Op == BO_Sub ? -1 : 1)
               : advance(R, L, Type->getPointeeType());
  // Comparing a setting is how a program finds that it has its default, unless
  // it is a bound for the threads. So is picking a flag out of it.
  const bool Tests = Compares || (Op == BO_And && Testing);
  if (!Operands->isPointerType() &&
      (!Tests ||
       (BinaryOperator::isRelationalOp(Op) && derived(L, R).IsPerThread)))
    for (const Value &Each : {L, R})
      need(Each, Compares || BinaryOperator::isMultiplicativeOp(Op)
                     ? Need::AsValue
                     : Need::AsTerm);
  std::optional<int64_t> Result;
  if (L.integer() && R.integer() && (Compares || Type->isIntegerType())) {
    Result =
        arithmetic(Op, L.Number, R.Number, !Operands->isUnsignedIntegerType());
  } else if (L.IsPerThread && R.integer() == 0 && Operands->isIntegerType() &&
             (Op == BO_LT || Op == BO_GE)) {
    // No thread is among the first none.
    Result = Op == BO_GE;
  } else if (L.offset() && R.offset() && L.block() == R.block()) {
    Result =
        Op == BO_Sub
            ? arithmetic(BO_Div, L.Number - R.Number,
                         bytesOf(Operands->getPointeeType()).value_or(0), true)
            : arithmetic(Op, L.Number, R.Number, true);
  } else if (BinaryOperator::isEqualityOp(Op) && !Operands->isFloatingType() &&
             (L.isSame(R) || (L.Kind > Value::Real && R.integer() == 0) ||
              (R.Kind > Value::Real && L.integer() == 0) ||
              (L.block() && R.block() && L.block() != R.block()))) {
    Result = L.isSame(R) == (Op == BO_EQ);
  } else if (Op == BO_Mul && Type->isIntegerType() &&
             (L.integer() || R.integer())) {
    Value Product = L.integer() ? R : L;
    if (L.integer() == 0 || R.integer() == 0)
      return Value::of(0);
    if (Product.Id && !llvm::MulOverflow(L.Number, R.Number, Product.Number))
      return Product;
  }
  if (Result)
    return convert(Value::of(*Result), Type);
  // The distance to other memory lets a pointer be moved there.
  for (const Value &Each : {L, R})
    if (Op == BO_Sub && L.block() != R.block() && isPageable(Each))
      Now.Mem.setRegion(Each.block(), Region::Unknown);
  if (!Type->isIntegerType())
    return derived(L, R);
  return derived(
      L, R,
      Operands->isIntegralOrEnumerationType()
          ? Now.Mem.numbers().apply(Op, L, R, Operands->isUnsignedIntegerType())
          : unknown());
}

Value Machine::choose(const Node &N,
                      llvm::function_ref<Value(const Node &)> Side) {
  const Conditions Before = Now.Path;
  State Other = branch(*N.Children[0]);
  const Value First = Side(*N.Children[1]);
  std::swap(Now, Other);
  const Value Second = Side(*N.Children[2]);
  const Value Both = !Other.IsReached ? Second
                     : !Now.IsReached ? First
                                      : Now.Mem.join(Second, First, &Other.Mem);
  rejoin(Other, Before, Frames.back().Jumps);
  return Both;
}

Value Machine::evaluateBinary(const Node &N, const BinaryOperator &Op) {
  const Node &Left = *N.Children[0], &Right = *N.Children[1];
  if (Op.isLogicalOp()) {
    const Conditions Before = Now.Path;
    const State Fails = branch(N);
    Value V =
        Now.IsReached == Fails.IsReached ? Value() : Value::of(Now.IsReached);
    V.IsPerThread = Launch && Now.Path.Doubt == Before.Doubt;
    rejoin(Fails, Before, Frames.back().Jumps);
    return V;
  }
  if (Op.isAssignmentOp()) {
    Value Address;
    const Value New = deferNeeds(
        Frames.back().Addresses.lookup(Left.inner().variable()), [&] {
          const Value Given = evaluate(Right);
          Address = evaluate(Left);
          return Op.isCompoundAssignmentOp()
                     ? compute(BinaryOperator::getOpForCompoundAssignment(
                                   Op.getOpcode()),
                               load(Address, Left.type(), Left), Given, Left,
                               Left.type())
                     : Given;
        });
    // The value of a bit-field is not kept, and that of its neighbours is lost.
    if (Left.expr()->refersToBitField())
      store(Address.moved(std::nullopt), Left.type(), {}, Left);
    else
      store(Address, Left.type(), New, Left);
    return Address;
  }
  const Value L = evaluate(Left), R = evaluate(Right);
  if (Op.isPtrMemOp())
    return L.moved(std::nullopt);
  return Op.isCommaOp() ? R : compute(Op.getOpcode(), L, R, Left, N.type());
}

Value Machine::evaluateUnary(const Node &N, const UnaryOperator &Op) {
  const Node &Operand = *N.Children[0];
  const Value V = evaluate(Operand);
  if (Op.isIncrementDecrementOp()) {
    const Value Old = load(V, Operand.type(), Operand);
    store(V, Operand.type(),
          compute(Op.isIncrementOp() ? BO_Add : BO_Sub, Old, Value::of(1),
                  Operand, Operand.type()),
          Operand);
    return Op.isPrefix() ? V : Old;
  }
  switch (Op.getOpcode()) {
  case UO_AddrOf:
  case UO_Deref:
  case UO_Plus:
  case UO_Extension:
    return V;
  case UO_LNot:
    return V.truth() ? Value::of(!*V.truth())
                     : derived(V, {},
                               Now.Mem.numbers().apply(BO_EQ, V, Value::of(0),
                                                       false));
  case UO_Minus:
    return V.Kind == Value::Real
               ? real(-llvm::bit_cast<double>(V.Number))
               : compute(BO_Sub, Value::of(0), V, Operand, N.type());
  case UO_Not:
    return compute(BO_Xor, V, Value::of(-1), Operand, N.type());
  default:
    return derived(V);
  }
}

Value Machine::evaluateCast(const Node &N, const CastExpr &Cast) {
  const Node &Operand = *N.Children[0];
  if (Cast.getCastKind() == CK_LValueToRValue &&
      Operand.type().isConstQualified())
    if (const std::optional<int64_t> Known = constantAt(N))
      return Value::of(*Known);
  Value V = evaluate(Operand);
  switch (Cast.getCastKind()) {
  case CK_LValueToRValue:
    return load(Operand.expr()->refersToBitField() ? V.moved(std::nullopt) : V,
                Operand.type(), Operand);
  case CK_IntegralCast:
  case CK_IntegralToBoolean:
  case CK_PointerToBoolean:
  case CK_FloatingToBoolean:
    return convert(V, N.type());
  case CK_IntegralToFloating:
    if (V.integer() && !V.Lacks)
      return real(static_cast<double>(V.Number));
    return V.Lacks ? V : derived(V);
  case CK_FloatingToIntegral:
    return V.integer() ? V : derived(V);
  case CK_NullToPointer:
    return Value::of(0);
  case CK_DerivedToBase:
  case CK_UncheckedDerivedToBase:
  case CK_BaseToDerived: {
    const bool IsDown = Cast.getCastKind() == CK_BaseToDerived;
    const QualType Type = IsDown ? N.type() : Operand.type();
    const CXXRecordDecl *Derived = Type->isPointerType()
                                       ? Type->getPointeeCXXRecordDecl()
                                       : Type->getAsCXXRecordDecl();
    for (const CXXBaseSpecifier *Each : Cast.path()) {
      const CXXRecordDecl *Base = Each->getType()->getAsCXXRecordDecl();
      V = baseAt(V, *std::exchange(Derived, Base), *Base, IsDown ? -1 : 1);
    }
    return V;
  }
  case CK_PointerToIntegral:
    if (isPageable(V))
      Now.Mem.setRegion(V.block(), Region::Unknown);
    Now.Mem.lose(V);
    return derived(V);
  case CK_IntegralToPointer:
    return V.integer() ? V : derived(V);
  case CK_NoOp:
  case CK_BitCast:
  case CK_LValueBitCast:
  case CK_FloatingCast:
  case CK_ArrayToPointerDecay:
  case CK_FunctionToPointerDecay:
  case CK_UserDefinedConversion:
  case CK_ConstructorConversion:
  case CK_AddressSpaceConversion:
  case CK_ToVoid:
    return V;
  default:
    Now.Mem.lose(V);
    return derived(V);
  }
}

Value Machine::evaluateMember(const Node &N, const MemberExpr &Member) {
  const Value Object = evaluate(*N.Children[0]);
  if (const auto *Static = dyn_cast<VarDecl>(Member.getMemberDecl()))
    return addressOf(*Static, N);
  const auto *Field = dyn_cast<FieldDecl>(Member.getMemberDecl());
  if (!Field)
    return {};
  const Value Address = memberAt(Object, *Field);
  if (Field->getType()->isReferenceType())
    return load(Address, Ctx.VoidPtrTy, N);
  return N.expr()->isPRValue() && N.type()->isScalarType()
             ? load(Address, N.type(), N)
             : Address;
}

Value Machine::evaluate(const Node &N) {
  if (!tick() || !N.is<Expr>())
    return {};
  const QualType Type = N.type();
  if (const auto *Kept = N.as<MaterializeTemporaryExpr>();
      Kept || (N.expr()->isPRValue() &&
               (Type->isRecordType() || Type->isArrayType()))) {
    const Value Address = temporary(Type, &N);
    if (Kept && Kept->getExtendingDecl() && StatementScope + 1 < Scopes.size())
      Scopes[StatementScope].push_back(Scopes.back().pop_back_val());
    initialise(Address, Type, Kept ? *N.Children[0] : N);
    return Address;
  }
  if (const std::optional<Coordinate> Which =
          Launch ? coordinateOf(*N.expr()) : std::nullopt)
    return valueOf(*Which);
  if (N.isWrapper())
    return evaluate(*N.Children[0]);
  if (const auto *Cast = N.as<CastExpr>())
    return evaluateCast(N, *Cast);
  if (const VarDecl *Var = N.variable())
    return addressOf(*Var, N);
  if (const auto *Op = N.as<BinaryOperator>())
    return evaluateBinary(N, *Op);
  if (const auto *Op = N.as<UnaryOperator>())
    return evaluateUnary(N, *Op);
  if (const auto *Member = N.as<MemberExpr>())
    return evaluateMember(N, *Member);
  if (const auto *Subscript = N.as<ArraySubscriptExpr>()) {
    const Value Base = evaluate(*N.child(Subscript->getBase()));
    return advance(Base, evaluate(*N.child(Subscript->getIdx())), Type);
  }
  if (const std::optional<Call> C = Call::at(N))
    return call(*C, {});
  if (N.is<ConditionalOperator>())
    return choose(N, [&](const Node &Side) { return evaluate(Side); });
  if (const auto *Ref = N.as<DeclRefExpr>();
      Ref && isa<FunctionDecl>(Ref->getDecl())) {
    Value V = Value::of(0, Value::Function);
    std::tie(V.Names, V.From, V.IsOfHost) =
        std::tuple(Ref->getDecl(), &N, !Launch);
    return V;
  }
  if (const auto *Literal = N.as<FloatingLiteral>())
    return real(Literal->getValueAsApproximateDouble());
  if (N.is<StringLiteral>() && !Launch) {
    BlockId &Text = Named[N.S];
    if (!Text)
      Now.Mem.makeInitial(Text = allocate(Region::Variable, &N));
    return Value::at(Text);
  }
  if (N.is<CXXThisExpr>())
    return Frames.back().This;
  if (N.is<CXXNullPtrLiteralExpr, ImplicitValueInitExpr,
           CXXScalarValueInitExpr>())
    return Value::of(0);
  if (N.is<InitListExpr>())
    return N.Children.empty() ? Value::of(0) : evaluate(*N.Children[0]);
  if (const auto *New = N.as<CXXNewExpr>())
    return evaluateNew(N, *New);
  if (const auto *Delete = N.as<CXXDeleteExpr>()) {
    evaluateDelete(N, *Delete);
    return {};
  }
  if (const std::optional<int64_t> Known =
          N.Children.empty() ? constantAt(N) : std::nullopt)
    return Value::of(*Known);
  for (const Node *Part : N.Children)
    if (Part->is<Expr>())
      Now.Mem.lose(evaluate(*Part));
    else
      execute(*Part);
  if (N.is<AtomicExpr, CXXInheritedCtorInitExpr, CoroutineSuspendExpr>() ||
      N.expr()->containsErrors()) {
    passOver(N, Obstacle::Construct);
    runUnseenCode();
    markAllSet();
  }
  if (N.is<CXXThrowExpr>()) {
    mayThrow();
    Now.IsReached = false;
  }
  return {};
}

} // namespace cusym::simulation
