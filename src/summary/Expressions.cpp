// Turns host code into assignments and uses. Each node is visited once.
#include "summary/Builder.h"

using namespace clang;

namespace cusym::summary {

void Builder::visit(const Node &N) {
  if (N.Initialises)
    return initialise(*N.Initialises, N);
  if (N.is<Expr>())
    return N.expr()->isGLValue() ? void(object(N)) : void(value(N));
  if (N.is<ReturnStmt>() && !N.Children.empty())
    return assign(Assignment::Copy, Now.Result, operand(*N.Children[0]), N);
  for (const Node *Part : N.Children)
    if (N.is<AsmStmt>() && Part->is<Expr>())
      escape(operand(*Part), N);
    else
      visit(*Part);
}

void Builder::initialise(const ValueDecl &Holder, const Node &Init) {
  const PointerId Value =
      Holder.getType()->isReferenceType() ? operand(Init) : held(Init);
  if (isa<VarDecl, FieldDecl>(Holder))
    store({nullptr, NoPointer, &Holder}, Value, Init);
}

PointerId Builder::operand(const Node &N) {
  return N.expr()->isGLValue() ? addressOf(object(N), N) : value(N);
}

PointerId Builder::held(const Node &N) {
  if (!N.expr()->isGLValue())
    return value(N);
  const Storage S = object(N);
  access(S, Sink::Read, N);
  return holdsAddress(N.type()) || N.type()->isDependentType() ? load(S, N)
                                                               : NoPointer;
}

Builder::Storage Builder::pointee(const Node &Pointer) {
  const Node *N = &Pointer.inner();
  while (N->isCast(CK_BitCast) || N->isCast(CK_NoOp))
    N = &N->Children[0]->inner();
  if (const Node *Operand = N->operandOf(UO_AddrOf))
    return object(*Operand);
  if (N->isCast(CK_ArrayToPointerDecay))
    return object(*N->Children[0]);
  return {nullptr, held(*N)};
}

Builder::Storage Builder::member(const Node &N, const MemberExpr &Member) {
  const Node &Base = *N.Children[0];
  Storage Own = Member.isArrow() ? pointee(Base) : object(Base);
  const ValueDecl *Part = Member.getMemberDecl();
  if (const auto *Static = dyn_cast<VarDecl>(Part))
    return {Static, NoPointer, Static};
  // A library's struct is one holder, whichever member is meant.
  if (!isa<FieldDecl>(Part) || isLibrary(*Part))
    return Own;
  if (Own.Value)
    Own = {nullptr, addressOf(Own, N)};
  Own.Holder = Part;
  if (!Part->getType()->isReferenceType())
    return Own;
  access(Own, Sink::Read, N);
  return {nullptr, load(Own, N)};
}

/// \p N is an assignment, an increment or a decrement.
Builder::Storage Builder::modify(const Node &N) {
  const Node &Target = *N.Children[0];
  const auto *Op = N.as<BinaryOperator>();
  const bool Replaces = Op && Op->getOpcode() == BO_Assign;
  const PointerId New = Op ? held(*N.Children[1]) : NoPointer;
  const Storage Own = object(Target);
  access(Own, Replaces ? Sink::Write : Sink::Update, Target);
  if (Replaces)
    store(Own, New, N);
  return Own;
}

static bool modifies(const Node &N) {
  const auto *Unary = N.as<UnaryOperator>();
  const auto *Binary = N.as<BinaryOperator>();
  return (Unary && Unary->isIncrementDecrementOp()) ||
         (Binary && Binary->isAssignmentOp());
}

/// \p Name stands for a function or a member that may be used through a
/// pointer. The name of a function that is called does not get here.
PointerId Builder::exposeName(const Node &Name) {
  const ValueDecl &Named = *Name.as<DeclRefExpr>()->getDecl();
  if (isa<FunctionDecl, FieldDecl>(Named) && !isLibrary(Named))
    Out.Entities[entity(Named)].HasHiddenUses = true;
  return UnknownPointer;
}

Builder::Storage Builder::object(const Node &N) {
  auto Temporary = [](PointerId Value) {
    return Storage{nullptr, NoPointer, nullptr, Value};
  };
  if (!N.expr()->isGLValue())
    return Temporary(value(N));
  if (N.isWrapper())
    return object(*N.Children[0]);
  if (const VarDecl *Var = N.variable())
    return Var->getType()->isReferenceType() ? Storage{nullptr, pointerOf(*Var)}
                                             : Storage{Var, NoPointer, Var};
  if (N.is<DeclRefExpr>())
    return {nullptr, exposeName(N)};
  if (N.is<clang::StringLiteral, PredefinedExpr>())
    return {nullptr, UnknownPointer};
  if (const auto *Member = N.as<MemberExpr>())
    return member(N, *Member);
  if (const auto *Subscript = N.as<ArraySubscriptExpr>()) {
    visit(*N.child(Subscript->getIdx()));
    return pointee(*N.child(Subscript->getBase()));
  }
  if (const Node *Pointer = N.operandOf(UO_Deref))
    return pointee(*Pointer);
  if (modifies(N))
    return modify(N);
  if (N.is<CastExpr>()) {
    Storage Own = object(*N.Children[0]);
    // What a library's class holds is not followed as a part of the user's.
    if (holdsAddress(N.type()) && !holdsAddress(N.Children[0]->type()))
      Own.Value = UnknownPointer;
    return Own;
  }
  if (const std::optional<Call> C = Call::at(N))
    return {nullptr, call(*C)};
  if (N.is<ConditionalOperator>()) {
    visit(*N.Children[0]);
    const PointerId First = operand(*N.Children[1]);
    return {nullptr, either(First, operand(*N.Children[2]), N)};
  }
  valueOfUnknown(N);
  return {nullptr, UnknownPointer};
}

PointerId Builder::valueOfCast(const Node &N, const CastExpr &Cast) {
  const Node &Operand = *N.Children[0];
  switch (Cast.getCastKind()) {
  case CK_LValueToRValue:
    return held(Operand);
  case CK_ArrayToPointerDecay:
    return addressOf(object(Operand), Operand);
  case CK_PointerToIntegral: {
    const PointerId Address = value(Operand);
    use(Sink::Compared, Address, Operand);
    escape(Address, N);
    return NoPointer;
  }
  case CK_IntegralToPointer:
  case CK_LValueToRValueBitCast:
  case CK_Dependent:
    return valueOfUnknown(N);
  default:
    if (holdsAddress(N.type()) && !Operand.expr()->isGLValue())
      return value(Operand);
    visit(Operand);
    return NoPointer;
  }
}

PointerId Builder::valueOfBinary(const Node &N, const BinaryOperator &Op) {
  const Node &Left = *N.Children[0], &Right = *N.Children[1];
  const PointerId First = held(Left), Second = held(Right);
  if (Op.isCommaOp())
    return Second;
  if (N.type()->isDependentType())
    return First || Second ? UnknownPointer : NoPointer;
  if (N.type()->isPointerType())
    return either(First, Second, N);
  if (!Left.isNull() && !Right.isNull()) {
    use(Sink::Compared, First, Left);
    use(Sink::Compared, Second, Right);
  }
  return NoPointer;
}

PointerId Builder::valueOfNew(const Node &N, const CXXNewExpr &New) {
  PointerId Contents = NoPointer;
  for (const Node *Part : N.Children)
    if (Part->S == New.getInitializer())
      Contents = held(*Part);
    else
      escape(operand(*Part), N);
  // A project's own operator may hand out managed memory.
  const FunctionDecl *Operator = New.getOperatorNew();
  const PointerId Address =
      Operator && Operator->isReplaceableGlobalAllocationFunction()
          ? allocate(Region::New, N)
          : UnknownPointer;
  assign(Assignment::Store, Address, Contents, N);
  return Address;
}

PointerId Builder::valueOfList(const Node &N) {
  const RecordDecl *Class = N.type()->getAsRecordDecl();
  const bool HasMembers =
      Class && !isLibrary(*Class) && !N.as<InitListExpr>()->isTransparent();
  PointerId All = NoPointer;
  for (const auto &[I, Item] : llvm::enumerate(N.Children)) {
    const FieldDecl *Field = memberInitialisedBy(*Item);
    // The structs of C have no bases.
    if (HasMembers && !isa<CXXRecordDecl>(Class) && !Class->isUnion() &&
        I < static_cast<size_t>(llvm::range_size(Class->fields())))
      Field = *std::next(Class->field_begin(), static_cast<long>(I));
    if (HasMembers && Field)
      initialise(*Field, *Item);
    else
      All = either(All, held(*Item), N);
  }
  return All;
}

/// For code that is not modelled, or did not parse.
PointerId Builder::valueOfUnknown(const Node &N) {
  for (const Node *Part : N.Children)
    if (Part->is<Expr>() && !Part->type()->isArithmeticType())
      escape(operand(*Part), *Part);
    else
      visit(*Part);
  if (N.expr()->containsErrors() || N.is<AtomicExpr>())
    runUnseen(N);
  return holdsAddress(N.type()) || N.type()->isDependentType() ? UnknownPointer
                                                               : NoPointer;
}

PointerId Builder::value(const Node &N) {
  if (N.expr()->isGLValue())
    return held(N);
  // A list in braces holds its elements, as an array does.
  if (N.isWrapper() || N.is<CXXStdInitializerListExpr>())
    return held(*N.Children[0]);
  if (N.is<CXXNullPtrLiteralExpr, ImplicitValueInitExpr,
           CXXScalarValueInitExpr>())
    return NoPointer;
  if (N.is<DeclRefExpr>() && isa<CXXMethodDecl>(N.as<DeclRefExpr>()->getDecl()))
    return exposeName(N);
  if (const auto *Cast = N.as<CastExpr>())
    return valueOfCast(N, *Cast);
  if (modifies(N)) {
    const Storage Own = modify(N);
    return holdsAddress(N.type()) ? load(Own, N) : NoPointer;
  }
  if (const Node *Operand = N.operandOf(UO_AddrOf))
    return addressOf(object(*Operand), *Operand);
  if (N.is<UnaryOperator>()) {
    const PointerId Own = held(*N.Children[0]);
    return holdsAddress(N.type()) ? Own : NoPointer;
  }
  if (const auto *Op = N.as<BinaryOperator>())
    return valueOfBinary(N, *Op);
  if (N.is<ConditionalOperator>()) {
    visit(*N.Children[0]);
    const PointerId First = held(*N.Children[1]);
    return either(First, held(*N.Children[2]), N);
  }
  if (const std::optional<Call> C = Call::at(N))
    return call(*C);
  if (N.is<CXXThisExpr>())
    return N.In->outermost().function() ? pointerOf(*N.In->outermost().Owner)
                                        : UnknownPointer;
  if (N.is<InitListExpr>())
    return valueOfList(N);
  if (const auto *New = N.as<CXXNewExpr>())
    return valueOfNew(N, *New);
  if (const auto *Delete = N.as<CXXDeleteExpr>()) {
    const FunctionDecl *Operator = Delete->getOperatorDelete();
    const PointerId Address = held(*N.Children[0]);
    if (!Operator || !Operator->isReplaceableGlobalAllocationFunction())
      return NoPointer;
    PointerUse &Free = use(Sink::Freed, Address, *N.Children[0]);
    std::tie(Free.CallNode, Free.Callee, Free.Frees) =
        std::tuple(N.First, "'delete'", Region::New);
    return NoPointer;
  }
  if (!N.is<LambdaExpr>())
    return valueOfUnknown(N);
  // The lambda's body names the captured variables themselves.
  for (const Node *Capture : N.Children)
    visit(*Capture);
  return NoPointer;
}

} // namespace cusym::summary
