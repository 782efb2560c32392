#include "cusym/facts/AccessPath.h"
#include "cusym/facts/Facts.h"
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
static const Node *standIn(const Node &N, const Facts &F) {
  const VarDecl *Var = N.variable();
  if (!Var || !Var->isLocalVarDecl() ||
      !(Var->getType()->isReferenceType() || F.stores().isUnchanged(*Var)))
    return nullptr;
  const Node *Init = F.index().initialiser(Var);
  return Init && !Init->contains(N) ? Init : nullptr;
}

const Node &definingValue(const Node &N, const Facts &F) {
  const Node *Value = &N.core();
  Budget Steps = Budget::forQuestion(F.index().unfollowed());
  llvm::SmallPtrSet<const Node *, 8> Met;
  while (Value->variable() && Value->type()->isScalarType() &&
         Met.insert(Value).second && Steps.spend(N)) {
    const Node *Next = standIn(*Value, F);
    const ArrayRef<Definition> All =
        Next ? ArrayRef<Definition>() : F.definitionsAt(*Value);
    if (All.size() == 1 && All[0].By)
      Next = All[0].By->Value;
    if (!Next)
      break;
    Value = &Next->core();
  }
  return *Value;
}

static void addElement(AccessPath &Path, const Node &At, const Node *Subscript,
                       bool Backwards, QualType Type, const Facts &F) {
  std::optional<int64_t> Bytes = 0;
  if (Subscript) {
    const std::optional<int64_t> Count = F.constant(*Subscript);
    const std::optional<int64_t> Stride = sizeOf(Type, F.context());
    Bytes = Count && Stride
                ? llvm::checkedMul(*Count, Backwards ? -*Stride : *Stride)
                : std::nullopt;
  }
  // A decayed array already stands at its first element.
  if (!Path.Steps.empty() && Path.Steps.back().Kind == PathStep::Element &&
      !Path.Steps.back().Index &&
      F.context().hasSameUnqualifiedType(Path.Steps.back().Type, Type))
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

std::optional<AccessPath> objectPath(const Node &Object, const Facts &F,
                                     Aliases Mode) {
  const Node &N = Object.inner();
  if (!N.expr()->isGLValue())
    return std::nullopt;
  if (const VarDecl *Var = N.variable()) {
    if (Mode == Aliases::Follow && Var->getType()->isReferenceType())
      if (const Node *Init = standIn(N, F))
        return objectPath(*Init, F, Mode);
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
                                         ? pointeePath(Operand, F, Mode)
                                         : objectPath(Operand, F, Mode);
    if (Path)
      Path->Steps.push_back(
          {PathStep::Field, &N, nullptr, false, N.type(),
           static_cast<int64_t>(F.context().getFieldOffset(Field) / 8)});
    return Path;
  }
  if (const auto *Subscript = N.as<ArraySubscriptExpr>()) {
    std::optional<AccessPath> Path =
        pointeePath(*N.child(Subscript->getBase()), F, Mode);
    if (Path)
      addElement(*Path, N, N.child(Subscript->getIdx()), false, N.type(), F);
    return Path;
  }
  if (const auto *Op = N.as<UnaryOperator>(); Op && Op->getOpcode() == UO_Deref)
    return pointeePath(Operand, F, Mode);
  if (N.is<CastExpr>())
    return addCast(objectPath(Operand, F, Mode), N, N.type());
  if (const std::optional<Call> C = Call::at(N);
      C && Mode == Aliases::Follow && C->isIdentity())
    return objectPath(*C->Args[0], F, Mode);
  return std::nullopt;
}

std::optional<AccessPath> pointeePath(const Node &Pointer, const Facts &F,
                                      Aliases Mode) {
  const Node &N = Pointer.inner();
  if (N.Children.empty() || !N.type()->isPointerType())
    return std::nullopt;
  const Node &Operand = *N.Children[0];
  const QualType Pointee = N.type()->getPointeeType();
  if (N.isCast(CK_ArrayToPointerDecay)) {
    std::optional<AccessPath> Path = objectPath(Operand, F, Mode);
    if (Path)
      Path->Steps.push_back(
          {PathStep::Element, &N, nullptr, false, Pointee, 0});
    return Path;
  }
  if (N.isCast(CK_LValueToRValue)) {
    const Node *Init =
        Mode == Aliases::Follow ? standIn(Operand.inner(), F) : nullptr;
    return Init ? pointeePath(*Init, F, Mode) : std::nullopt;
  }
  if (N.is<CastExpr>())
    return addCast(pointeePath(Operand, F, Mode), N, Pointee);
  if (const auto *Op = N.as<UnaryOperator>();
      Op && Op->getOpcode() == UO_AddrOf)
    return objectPath(Operand, F, Mode);
  if (const std::optional<Call> C = Call::at(N);
      C && Mode == Aliases::Follow && C->has(Trait::Starts) && C->Object &&
      hasTrait(C->Object->type(), Trait::FixedArray))
    return objectPath(*C->Object, F, Mode);
  if (const auto *Op = N.as<BinaryOperator>(); Op && Op->isAdditiveOp()) {
    const bool PointerFirst = Operand.type()->isPointerType();
    std::optional<AccessPath> Path =
        pointeePath(*N.Children[PointerFirst ? 0 : 1], F, Mode);
    if (Path)
      addElement(*Path, N, N.Children[PointerFirst ? 1 : 0],
                 Op->getOpcode() == BO_Sub, Pointee, F);
    return Path;
  }
  return std::nullopt;
}

} // namespace cusym
