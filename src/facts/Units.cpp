#include "cusym/facts/Units.h"
#include "clang/AST/ASTContext.h"
#include "clang/AST/DeclTemplate.h"

using namespace clang;

namespace cusym {
namespace {

class UnitFinder {
public:
  UnitFinder(QualType Array, const Facts &F)
      : F(F), Stride(sizeOf(F.context().getBaseElementType(Array), F.context())
                         .value_or(1)),
        Extent(sizeOf(Array, F.context()).value_or(0) /
               std::max<int64_t>(Stride, 1)) {}

  const Node *run(const Node &Number) {
    if (Stride > 1)
      addValue(Number);
    return MayBeBytes ? nullptr : Proof;
  }

private:
  void addValue(const Node &Value);
  void addHolder(const ValueDecl &Holder);
  void addUse(const Node &Ref);
  void addOperand(const Node &Own, const Node &Other, const BinaryOperator &Op);
  bool isElement(QualType Type) const {
    return !Type.isNull() && sizeOf(Type, F.context()) == Stride;
  }
  bool isVectorOfElements(QualType Type) const {
    const auto *Vector = dyn_cast_or_null<ClassTemplateSpecializationDecl>(
        Type->getAsCXXRecordDecl());
    return hasTrait(Vector, Trait::Vector) &&
           isElement(Vector->getTemplateArgs()[0].getAsType());
  }
  bool isIndex(const Node &Ref) const;
  void prove(const Node &At) { Proof = Proof ? Proof : &At; }

  const Facts &F;
  const int64_t Stride, Extent;
  llvm::DenseSet<const Decl *> Met;
  const Node *Proof = nullptr;
  bool MayBeBytes = false;
};

} // namespace

bool UnitFinder::isIndex(const Node &Ref) const {
  const Node &Own = Ref.withCasts();
  const auto *Subscript = Own.parentAs<ArraySubscriptExpr>();
  return Subscript && Subscript->getIdx() == Own.S &&
         isElement(Own.Parent->type());
}

/// The number is \p Value, at least at some time.
void UnitFinder::addValue(const Node &Value) {
  const Node &N = Value.core();
  const auto *Member = N.as<MemberExpr>();
  const auto *Op = N.as<BinaryOperator>();
  const std::optional<Call> C = Call::at(N);
  if (N.variable() || Member)
    addHolder(
        *(Member ? Member->getMemberDecl() : N.as<DeclRefExpr>()->getDecl()));
  else if (C && C->Object && C->has(Trait::Measures) &&
           isVectorOfElements(C->Object->type()))
    prove(N);
  else if (!Op || Op->getOpcode() != BO_Div)
    MayBeBytes |= N.any([](const Node &Part) {
      const auto *Inner = Part.as<BinaryOperator>();
      return Part.is<UnaryExprOrTypeTraitExpr, OffsetOfExpr>() ||
             (Inner &&
              (Inner->getOpcode() == BO_Mul || Inner->getOpcode() == BO_Shl));
    });
}

void UnitFinder::addHolder(const ValueDecl &Holder) {
  if (!Met.insert(&Holder).second)
    return;
  const auto *Var = dyn_cast<VarDecl>(&Holder);
  if (const Node *Init = Var ? F.index().initialiser(Var) : nullptr)
    addValue(*Init);
  if (const auto *Parameter = dyn_cast<ParmVarDecl>(&Holder))
    if (const auto *Own = dyn_cast<FunctionDecl>(Parameter->getDeclContext()))
      for (const Call &Each : F.index().callsOf(*Own))
        if (const Node *Given =
                Each.arg(static_cast<int>(Parameter->getFunctionScopeIndex())))
          addValue(*Given);
  for (const Node *Ref : F.index().references(&Holder))
    addUse(*Ref);
}

void UnitFinder::addOperand(const Node &Own, const Node &Other,
                            const BinaryOperator &Op) {
  const std::optional<int64_t> Constant = F.constant(Other);
  const bool IsSize = Other.core().is<UnaryExprOrTypeTraitExpr>();
  const VarDecl *Counter = Other.core().variable();
  if (Op.getOpcode() == BO_Assign && Op.getLHS() == Own.S) {
    addValue(Other);
  } else if (Op.getOpcode() == BO_Mul) {
    if (IsSize && Constant > 1)
      prove(*Own.Parent);
  } else if (Op.isRelationalOp() && !IsSize) {
    // It bounds the array's length, or a loop that steps through elements.
    if (Constant ? Constant == Extent && !Other.core().is<IntegerLiteral>()
                 : Counter && Own.Parent->isRepeated() &&
                       llvm::any_of(
                           F.index().references(Counter), [&](const Node *Ref) {
                             return Own.Parent->Parent->contains(*Ref) &&
                                    isIndex(*Ref);
                           }))
      prove(*Own.Parent);
  } else {
    MayBeBytes |= IsSize || Op.isShiftOp() ||
                  (Op.isCompoundAssignmentOp() && Op.getLHS() == Own.S &&
                   Constant != 1) ||
                  (Op.isMultiplicativeOp() && Constant == Stride);
  }
}

void UnitFinder::addUse(const Node &Ref) {
  const Node &Own = Ref.withCasts();
  if (!Own.Parent)
    return;
  // Code that is lent the number may scale it, but a download brings a count.
  const Access How = accessTo(Ref);
  MayBeBytes |= How.Kind == Access::Borrow && How.mayChange() &&
                llvm::none_of(F.symbolCalls(), [&](const SymbolCall &SC) {
                  return SC.Buffer && SC.Buffer->contains(Ref);
                });
  const Node &Parent = *Own.Parent;
  const auto *New = Parent.as<CXXNewExpr>();
  const std::optional<Call> C = Call::taking(Own);
  if (const auto *Op = Parent.as<BinaryOperator>())
    addOperand(Own, *Parent.Children[&Own == Parent.Children[0]], *Op);
  else if (isIndex(Ref) ||
           (New && New->isArray() && isElement(New->getAllocatedType())) ||
           (C && C->arg(0) == &Own &&
            (C->Object ? C->has(Trait::Resizes) &&
                             isVectorOfElements(C->Object->type())
                       : C->At->is<CXXConstructExpr>() &&
                             isVectorOfElements(C->At->type()))))
    prove(Parent);
  if (!C || !C->At->is<CUDAKernelCallExpr>())
    return;
  const Body *Kernel = F.index().bodyOf(C->Callee);
  const auto Position = static_cast<unsigned>(C->indexOf(Own));
  if (Kernel && Position < Kernel->function()->getNumParams())
    addHolder(*Kernel->function()->getParamDecl(Position));
}

const Node *useAsElements(const Node &Number, QualType Array, const Facts &F) {
  return Number.core().is<DeclRefExpr, MemberExpr, CallExpr>()
             ? UnitFinder(Array, F).run(Number)
             : nullptr;
}

} // namespace cusym
