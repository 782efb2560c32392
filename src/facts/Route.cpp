#include "cusym/facts/Route.h"
#include "cusym/ast/CodeIndex.h"
#include "clang/AST/ASTContext.h"

using namespace clang;

namespace cusym {

Overlap covers(const Route &Whole, const Route &Part) {
  Overlap Result = Overlap::Yes;
  for (const auto &[A, B] : llvm::zip(Whole, Part)) {
    if (A.Kind != B.Kind)
      return Overlap::Maybe;
    if (A.Field != B.Field)
      return A.Field->getParent() == B.Field->getParent() &&
                     A.Field->getParent()->isUnion()
                 ? Overlap::Maybe
                 : Overlap::No;
    if (A.Kind == Selector::Member)
      continue;
    if (A.Index == Selector::AnyIndex || B.Index == Selector::AnyIndex)
      Result = Overlap::Maybe;
    else if (A.Index != B.Index)
      return Overlap::No;
  }
  return Whole.size() <= Part.size() ? Result : Overlap::No;
}

const Decl *holderAt(const Node &N) {
  if (N.is<CXXThisExpr>())
    return N.In->outermost().Owner->getCanonicalDecl();
  return N.variable() ? N.variable()->getCanonicalDecl() : nullptr;
}

int64_t literalIndex(const Node &N) {
  Expr::EvalResult Result;
  if (N.expr()->isValueDependent() ||
      !N.expr()->EvaluateAsInt(Result, N.In->Owner->getASTContext()))
    return Selector::AnyIndex;
  return Result.Val.getInt().tryExtValue().value_or(Selector::AnyIndex);
}

static std::optional<Cell> extended(std::optional<Cell> C, Selector Step) {
  if (C)
    C->Path.push_back(Step);
  return C;
}

/// The cell \p By elements after \p C.
static std::optional<Cell> moved(std::optional<Cell> C, int64_t By) {
  if (C && !C->Path.empty() && C->Path.back().Kind != Selector::Member) {
    int64_t &Index = C->Path.back().Index;
    if (Index < 0 || By < 0 || llvm::AddOverflow(Index, By, Index))
      Index = Selector::AnyIndex;
  }
  return C;
}

static std::optional<Cell> cellOfCall(const Call &C, IndexValue Index) {
  if (C.isIdentity())
    return cellOf(*C.Args[0], Index);
  if (C.Object && hasTrait(C.Object->type(), Trait::Iterator) &&
      (C.isOperator(OO_Star) || C.isOperator(OO_Arrow)))
    return extended(cellOf(*C.Object, Index), {Selector::Deref});
  if (!C.isOnSequence() || !(C.isOperator(OO_Subscript) ||
                             C.has(Trait::Selects) || C.has(Trait::Views)))
    return std::nullopt;
  return extended(
      cellOf(*C.Object, Index),
      {Selector::Element, C.arg(0) ? Index(*C.arg(0)) : Selector::AnyIndex});
}

std::optional<Cell> cellOf(const Node &Outer, IndexValue Index) {
  const Node &N = Outer.inner();
  if (const Decl *Holder = holderAt(N))
    return Cell{Holder, N.variable() ? Route() : Route{{Selector::Deref, 0}}};
  if (N.Children.empty())
    return std::nullopt;
  const Node &Operand = *N.Children[0];
  if (const auto *Member = N.as<MemberExpr>()) {
    const auto *Field = dyn_cast<FieldDecl>(Member->getMemberDecl());
    return Field ? extended(cellOf(Operand, Index), Selector::member(Field))
                 : std::nullopt;
  }
  if (const auto *Subscript = N.as<ArraySubscriptExpr>())
    return moved(cellOf(*N.child(Subscript->getBase()), Index),
                 Index(*N.child(Subscript->getIdx())));
  if (N.isCast(CK_ArrayToPointerDecay))
    return extended(cellOf(Operand, Index), {Selector::Element, 0});
  if (N.isCast(CK_LValueToRValue))
    return N.type()->isPointerType()
               ? extended(cellOf(Operand, Index), {Selector::Deref, 0})
               : std::nullopt;
  const auto *Op = N.as<BinaryOperator>();
  if (N.is<CastExpr>() || N.operandOf(UO_Deref) || N.operandOf(UO_AddrOf) ||
      (Op && Op->getOpcode() == BO_Assign && Op->isGLValue()))
    return cellOf(Operand, Index);
  if (Op && Op->isAdditiveOp() && Operand.type()->isPointerType())
    return moved(cellOf(Operand, Index), Op->getOpcode() == BO_Add
                                             ? Index(*N.Children[1])
                                             : Selector::AnyIndex);
  const std::optional<Call> C = Call::at(N);
  return C ? cellOfCall(*C, Index) : std::nullopt;
}

Route partInitialisedBy(const Node &Item) {
  const Node &Parent = *Item.Parent;
  const auto &List = *Parent.as<InitListExpr>();
  if (List.isTransparent() || hasTrait(List.getType(), Trait::FixedArray))
    return {};
  if (List.getType()->isArrayType())
    return {{Selector::Element,
             llvm::partition_point(Parent.Children, [&](const Node *N) {
               return N->First < Item.First;
             }) - Parent.Children.begin()}};
  const FieldDecl *Field = memberInitialisedBy(Item);
  return Field ? Route{Selector::member(Field)} : Route();
}

} // namespace cusym
