#include "cusym/AccessPath.h"
#include "analysis/LibraryModel.h"
#include "clang/AST/ASTContext.h"
#include "clang/AST/RecordLayout.h"
#include "llvm/Support/CheckedArithmetic.h"

using namespace clang;

namespace cusym {

std::optional<int64_t> sizeOf(QualType Type, const ASTContext &Ctx) {
  if (Type.isNull() || Type->isDependentType() || Type->containsErrors() ||
      !Type->isObjectType() || Type->isIncompleteType() ||
      Type->isUndeducedType() || Type->isPlaceholderType() ||
      !Type->isConstantSizeType())
    return std::nullopt;
  const RecordDecl *Record = Ctx.getBaseElementType(Type)->getAsRecordDecl();
  if (Record && Record->isInvalidDecl())
    return std::nullopt;
  return Ctx.getTypeSizeInChars(Type).getQuantity();
}

std::optional<int64_t> AccessPath::offset() const {
  std::optional<int64_t> Sum = 0;
  for (const PathStep &Step : Steps)
    Sum =
        Sum && Step.Bytes ? llvm::checkedAdd(*Sum, *Step.Bytes) : std::nullopt;
  return Sum;
}

QualType AccessPath::type() const {
  return Steps.empty() ? Root->type() : Steps.back().Type;
}

/// The initialiser of the local that \p N names, if it stands for it.
static const Node *standIn(const Node &N, const CodeIndex &Index) {
  const VarDecl *Var = N.variable();
  if (!Var || !Var->isLocalVarDecl() ||
      !(Var->getType()->isReferenceType() || Index.isUnchanged(*Var)))
    return nullptr;
  const Node *Init = Index.initialiser(Var);
  return Init && Init->Last < N.First ? Init : nullptr;
}

const Node &definingValue(const Node &N, const CodeIndex &Index) {
  const Node *Value = &N.core();
  while (Value->type()->isScalarType()) {
    const Node *Init = standIn(*Value, Index);
    if (!Init)
      break;
    Value = &Init->core();
  }
  return *Value;
}

static std::optional<int64_t> fold(const Node &N, const CodeIndex &Index,
                                   unsigned &Budget) {
  if (Budget == 0 || N.expr()->isValueDependent() ||
      !N.type()->isIntegralOrEnumerationType())
    return std::nullopt;
  --Budget;
  Expr::EvalResult Result;
  if (N.expr()->EvaluateAsInt(Result, Index.context()))
    return Result.Val.getInt().tryExtValue();
  const Node &Value = N.inner();
  if (const Node *Init = standIn(Value, Index))
    return fold(*Init, Index, Budget);
  std::optional<int64_t> Folded;
  if (Value.isCast(CK_LValueToRValue) || Value.isCast(CK_IntegralCast)) {
    Folded = fold(*Value.Children[0], Index, Budget);
  } else if (const auto *Op = Value.as<BinaryOperator>();
             Op && Value.Children.size() == 2) {
    const std::optional<int64_t> L = fold(*Value.Children[0], Index, Budget);
    const std::optional<int64_t> R = fold(*Value.Children[1], Index, Budget);
    if (L && R && Op->getOpcode() == BO_Mul)
      Folded = llvm::checkedMul(*L, *R);
    else if (L && R && Op->getOpcode() == BO_Add)
      Folded = llvm::checkedAdd(*L, *R);
    else if (L && R && Op->getOpcode() == BO_Sub)
      Folded = llvm::checkedSub(*L, *R);
    else if (L && R && *R > 0 && Op->getOpcode() == BO_Div)
      Folded = *L / *R;
  }
  // Outside this range the expression's own type could wrap.
  const unsigned Width = Index.context().getIntWidth(N.type());
  return Folded && *Folded >= 0 && llvm::isIntN(Width, *Folded) ? Folded
                                                                : std::nullopt;
}

std::optional<int64_t> constantValue(const Node &N, const CodeIndex &Index) {
  // Locals that each use the one before twice would take exponential time.
  unsigned Budget = 256;
  return fold(N, Index, Budget);
}

static void addElement(AccessPath &Path, const Node &At, const Node *Subscript,
                       bool Backwards, QualType Type, const CodeIndex &Index) {
  std::optional<int64_t> Bytes = 0;
  if (Subscript) {
    const std::optional<int64_t> Count = constantValue(*Subscript, Index);
    const std::optional<int64_t> Stride = sizeOf(Type, Index.context());
    Bytes = Count && Stride
                ? llvm::checkedMul(*Count, Backwards ? -*Stride : *Stride)
                : std::nullopt;
  }
  // A decayed array already stands at its first element.
  if (!Path.Steps.empty() && Path.Steps.back().Is == PathStep::Element &&
      !Path.Steps.back().Index &&
      Index.context().hasSameUnqualifiedType(Path.Steps.back().Type, Type))
    Path.Steps.pop_back();
  Path.Steps.push_back(
      {PathStep::Element, &At, Subscript, Backwards, Type, Bytes});
}

/// Extends \p Path by the cast \p N, whose result designates a \p Type.
static std::optional<AccessPath> addCast(std::optional<AccessPath> Path,
                                         const Node &N, QualType Type) {
  if (!Path || N.isCast(CK_NoOp))
    return Path;
  if (N.isCast(CK_BitCast) || N.isCast(CK_LValueBitCast)) {
    if (!Type->isVoidType())
      Path->Steps.push_back(
          {PathStep::Reinterpret, &N, nullptr, false, Type, 0});
    return Path;
  }
  if (!N.isCast(CK_DerivedToBase) && !N.isCast(CK_UncheckedDerivedToBase))
    return std::nullopt;
  const CXXRecordDecl *Derived = Path->type()->getAsCXXRecordDecl();
  int64_t Bytes = 0;
  for (const CXXBaseSpecifier *Specifier : N.as<CastExpr>()->path()) {
    const CXXRecordDecl *Base = Specifier->getType()->getAsCXXRecordDecl();
    if (!Derived || Derived->isInvalidDecl() || Specifier->isVirtual())
      return std::nullopt;
    Bytes += Derived->getASTContext()
                 .getASTRecordLayout(Derived)
                 .getBaseClassOffset(Base)
                 .getQuantity();
    Derived = Base;
  }
  Path->Steps.push_back({PathStep::Base, &N, nullptr, false, Type, Bytes});
  return Path;
}

std::optional<AccessPath> objectPath(const Node &Object, const CodeIndex &Index,
                                     Aliases Mode) {
  const Node &N = Object.inner();
  if (!N.expr()->isGLValue())
    return std::nullopt;
  if (const VarDecl *Var = N.variable()) {
    if (Mode == Aliases::Follow && Var->getType()->isReferenceType())
      if (const Node *Init = standIn(N, Index))
        return objectPath(*Init, Index, Mode);
    return AccessPath{&N, Var, {}};
  }
  if (N.Children.empty())
    return std::nullopt;
  const Node &Operand = *N.Children[0];
  if (const auto *Member = N.as<MemberExpr>()) {
    const auto *Field = dyn_cast<FieldDecl>(Member->getMemberDecl());
    if (!Field || Field->getType()->isReferenceType() ||
        Field->getParent()->isInvalidDecl())
      return std::nullopt;
    std::optional<AccessPath> Path = Member->isArrow()
                                         ? pointeePath(Operand, Index, Mode)
                                         : objectPath(Operand, Index, Mode);
    if (Path)
      Path->Steps.push_back(
          {PathStep::Field, &N, nullptr, false, N.type(),
           static_cast<int64_t>(Index.context().getFieldOffset(Field) / 8)});
    return Path;
  }
  if (const auto *Subscript = N.as<ArraySubscriptExpr>()) {
    std::optional<AccessPath> Path =
        pointeePath(*N.child(Subscript->getBase()), Index, Mode);
    if (Path)
      addElement(*Path, N, N.child(Subscript->getIdx()), false, N.type(),
                 Index);
    return Path;
  }
  if (const auto *Op = N.as<UnaryOperator>(); Op && Op->getOpcode() == UO_Deref)
    return pointeePath(Operand, Index, Mode);
  if (N.is<CastExpr>())
    return addCast(objectPath(Operand, Index, Mode), N, N.type());
  // std::forward and its kind return their argument.
  if (const std::optional<Call> C = Call::at(N);
      C && Mode == Aliases::Follow && C->Args.size() == 1 && C->Callee &&
      C->Callee->isInStdNamespace() &&
      llvm::is_contained({"forward", "move", "as_const"}, C->name()))
    return objectPath(*C->Args[0], Index, Mode);
  return std::nullopt;
}

std::optional<AccessPath> pointeePath(const Node &Pointer,
                                      const CodeIndex &Index, Aliases Mode) {
  const Node &N = Pointer.inner();
  if (N.Children.empty() || !N.type()->isPointerType())
    return std::nullopt;
  const Node &Operand = *N.Children[0];
  const QualType Pointee = N.type()->getPointeeType();
  if (N.isCast(CK_ArrayToPointerDecay)) {
    std::optional<AccessPath> Path = objectPath(Operand, Index, Mode);
    if (Path)
      Path->Steps.push_back(
          {PathStep::Element, &N, nullptr, false, Pointee, 0});
    return Path;
  }
  if (N.isCast(CK_LValueToRValue)) {
    const Node *Init =
        Mode == Aliases::Follow ? standIn(Operand.inner(), Index) : nullptr;
    return Init ? pointeePath(*Init, Index, Mode) : std::nullopt;
  }
  if (N.is<CastExpr>())
    return addCast(pointeePath(Operand, Index, Mode), N, Pointee);
  if (const auto *Op = N.as<UnaryOperator>();
      Op && Op->getOpcode() == UO_AddrOf)
    return objectPath(Operand, Index, Mode);
  if (const std::optional<Call> C = Call::at(N);
      C && Mode == Aliases::Follow && C->name() == "data" && C->Object &&
      standardClass(C->Object->type()) == "array")
    return objectPath(*C->Object, Index, Mode);
  if (const auto *Op = N.as<BinaryOperator>(); Op && Op->isAdditiveOp()) {
    const bool PointerFirst = Operand.type()->isPointerType();
    std::optional<AccessPath> Path =
        pointeePath(*N.Children[PointerFirst ? 0 : 1], Index, Mode);
    if (Path)
      addElement(*Path, N, N.Children[PointerFirst ? 1 : 0],
                 Op->getOpcode() == BO_Sub, Pointee, Index);
    return Path;
  }
  return std::nullopt;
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
