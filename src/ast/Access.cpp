#include "cusym/ast/Access.h"

using namespace clang;

namespace cusym {

Access accessAt(const Node &Object) {
  const Node *P = Object.Parent;
  Access A;
  A.IsConst = Object.type().isConstQualified();
  if (!P || !P->is<Expr>() || Object.type()->isArrayType())
    return A;
  const auto *Unary = P->as<UnaryOperator>();
  const auto *Binary = P->as<BinaryOperator>();
  if (P->isCast(CK_LValueToRValue) || P->isCast(CK_LValueToRValueBitCast))
    A.Kind = Access::Load;
  else if (Unary && Unary->isIncrementDecrementOp())
    A.Kind = Access::Update;
  else if (Binary && Binary->isAssignmentOp() && &Object == P->Children[0])
    A.Kind = Binary->isCompoundAssignmentOp() ? Access::Update : Access::Store;
  else if (const std::optional<Call> C = Call::at(*P); C && C->isTrivialCopy())
    A.Kind = C->Object == &Object ? Access::Store : Access::Load;
  else
    return A;
  A.Operation = P;
  if (A.stores() && !Unary)
    A.Value = P->Children.back();
  return A;
}

Access accessTo(const Node &Object) {
  const Node *N = &Object.outer();
  auto IsHandedOn = [](const Node &Part) {
    const auto *Binary = Part.parentAs<BinaryOperator>();
    return (Binary ? Binary->isCommaOp() && Binary->getRHS() == Part.S
                   : Part.parentAs<ConditionalOperator>() && Part.isBranch()) &&
           Part.Parent->expr()->isGLValue();
  };
  while (IsHandedOn(*N))
    N = &N->Parent->outer();
  Access A = accessAt(*N);
  A.IsSelected = N != &Object.outer();
  return A;
}

const Node &widestPart(const Node &Start) {
  const Node *Widest = &Start;
  for (const Node *N = &Start; N->Parent && N->Parent->is<Expr>();
       N = N->Parent) {
    const Node &P = *N->Parent;
    const bool IsPointer = N->expr()->isPRValue() && N->type()->isPointerType();
    bool Continues = P.is<ParenExpr>();
    if (const auto *Member = P.as<MemberExpr>())
      Continues = isa<FieldDecl>(Member->getMemberDecl());
    else if (const auto *Op = P.as<UnaryOperator>())
      Continues = Op->getOpcode() == UO_Deref || Op->getOpcode() == UO_AddrOf;
    else if (const auto *Op = P.as<BinaryOperator>())
      Continues = Op->isAdditiveOp() && IsPointer && P.type()->isPointerType();
    else if (P.is<ArraySubscriptExpr>())
      Continues = IsPointer;
    else if (P.is<CastExpr>())
      Continues = P.isCast(CK_ArrayToPointerDecay) || P.isCast(CK_NoOp) ||
                  P.isCast(CK_BitCast) || P.isCast(CK_LValueBitCast) ||
                  P.isCast(CK_DerivedToBase) ||
                  P.isCast(CK_UncheckedDerivedToBase);
    if (!Continues)
      break;
    if (P.expr()->isGLValue() && !P.is<ImplicitCastExpr, ParenExpr>())
      Widest = &P;
  }
  return *Widest;
}

} // namespace cusym
