#include "cusym/facts/HostBuffer.h"

#include "clang/AST/ASTContext.h"
#include "clang/AST/DeclTemplate.h"
#include "llvm/Support/CheckedArithmetic.h"

using namespace clang;

namespace cusym {

static std::optional<int64_t> times(std::optional<int64_t> A,
                                    std::optional<int64_t> B) {
  return A && B ? llvm::checkedMul(*A, *B) : std::nullopt;
}

/// The block that \p Made allocates for \p Owner, if it is an allocation.
static std::optional<HostBuffer> blockOf(const Node &Made, const VarDecl &Owner,
                                         const Facts &F) {
  if (const auto *New = Made.as<CXXNewExpr>()) {
    // A project's own operator may hand out managed memory.
    const FunctionDecl *Operator = New->getOperatorNew();
    if (!Operator || !Operator->isReplaceableGlobalAllocationFunction() ||
        !(Operator->isImplicit() || isLibrary(*Operator->getMostRecentDecl())))
      return std::nullopt;
    std::optional<int64_t> Count = 1;
    if (New->isArray()) {
      const Node *Length = Made.child(New->getArraySize().value_or(nullptr));
      Count = Length ? F.constant(*Length) : std::nullopt;
    }
    return HostBuffer{
        &Owner, times(Count, sizeOf(New->getAllocatedType(), F.context()))};
  }
  const std::optional<Call> C = Call::at(Made);
  if (!C || !C->has(Trait::Allocates))
    return std::nullopt;
  std::optional<int64_t> Size = 1;
  for (const Node *Factor : C->Args)
    Size = times(Size, F.constant(*Factor));
  return HostBuffer{&Owner, Size};
}

static std::optional<int64_t> lengthOf(const VarDecl &Vector, const Facts &F) {
  const Node *Init = F.index().initialiser(&Vector);
  const std::optional<Call> Made = Init ? Call::at(Init->core()) : std::nullopt;
  if (!Made || !Made->At->is<CXXConstructExpr>() || !Vector.hasLocalStorage() ||
      !F.stores().keepsShape(Vector))
    return std::nullopt;
  if (Made->Args.empty())
    return 0;
  const Node &First = Made->Args[0]->inner();
  if (!First.is<CXXStdInitializerListExpr>())
    return F.constant(First);
  const ConstantArrayType *List =
      F.context().getAsConstantArrayType(First.Children[0]->type());
  return List ? List->getSize().trySExtValue() : std::nullopt;
}

/// The elements of a vector, if \p Pointer is "v.data()" or "&v[0]".
static std::optional<HostBuffer> elementsAt(const Node &Pointer,
                                            const Facts &F) {
  const auto *Op = Pointer.as<UnaryOperator>();
  const bool IsAddress = Op && Op->getOpcode() == UO_AddrOf;
  const std::optional<Call> C =
      Call::at(IsAddress ? Pointer.Children[0]->inner() : Pointer);
  const VarDecl *Var = C && C->Object ? C->Object->core().variable() : nullptr;
  if (!C || !Var || !C->Callee || !hasTrait(C->Object->type(), Trait::Vector) ||
      !(IsAddress ? C->Callee->getOverloadedOperator() == OO_Subscript &&
                        F.constant(*C->Args[0]) == 0
                  : C->has(Trait::Starts)))
    return std::nullopt;
  const auto *Class = dyn_cast<ClassTemplateSpecializationDecl>(
      C->Object->type()->getAsCXXRecordDecl());
  if (!Class || Class->getTemplateArgs().size() != 2 ||
      !hasTrait(Class->getTemplateArgs()[1].getAsType(), Trait::Allocator))
    return std::nullopt;
  return HostBuffer{
      Var, times(lengthOf(*Var, F),
                 sizeOf(Pointer.type()->getPointeeType(), F.context()))};
}

bool isUnsetPointer(const Node &Pointer, const Facts &F) {
  const Node &Reference = Pointer.core();
  if (!Reference.type()->isPointerType() || Reference.type().isConstQualified())
    return false;
  const ArrayRef<Definition> All = F.definitionsAt(Reference);
  // A null pointer may be set, and then used, only in another configuration.
  return !All.empty() && llvm::all_of(All, [&](const Definition &D) {
    return !D.By || (D.By->isNull() && !F.isAvoidable(Reference));
  });
}

bool isAllocated(const VarDecl &Var, const Facts &F) {
  bool Allocated = false;
  for (const Store &S : F.stores().to(&Var)) {
    if (!S.Target.empty() || !S.defines() || S.isNull())
      continue;
    const std::optional<Call> C = Call::at(*S.At);
    if (!C || !(C->performs(Operation::AllocateDevice) ||
                C->performs(Operation::AllocateManaged)))
      return false;
    Allocated = true;
  }
  return Allocated;
}

bool mayBePinned(const HostBuffer &Buffer, const Facts &F) {
  llvm::DenseSet<const Node *> Pinning;
  for (const Call &C : F.index().runtimeCalls())
    if (C.performs(Operation::Register))
      Pinning.insert(C.At);
  if (Pinning.empty())
    return false;
  addCallsLeadingTo(Pinning);
  return llvm::any_of(F.stores().to(Buffer.Var), [&](const Store &S) {
    return S.Kind == Store::Escapes || Pinning.contains(S.At);
  });
}

std::optional<HostBuffer> bufferAt(const Node &Pointer, const Facts &F) {
  if (const std::optional<AccessPath> Path =
          pointeePath(Pointer, F, Aliases::Follow)) {
    // A reference may be to the first element of something larger.
    if (Path->Var->getType()->isReferenceType())
      return std::nullopt;
    const std::optional<int64_t> Size = sizeOf(Path->Root->type(), F.context());
    const std::optional<int64_t> Offset = Path->offset();
    return HostBuffer{Path->Var, Size && Offset && *Offset >= 0
                                     ? std::optional(*Size - *Offset)
                                     : std::nullopt};
  }
  const Node &Value = definingValue(Pointer, F);
  const VarDecl *Owner = Pointer.core().variable();
  if (isUnsetPointer(Pointer, F))
    return HostBuffer{Owner, 0};
  const std::optional<HostBuffer> Block =
      Owner ? blockOf(Value, *Owner, F) : std::nullopt;
  return Block ? Block : elementsAt(Value, F);
}

} // namespace cusym
