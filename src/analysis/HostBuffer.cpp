#include "cusym/HostBuffer.h"
#include "analysis/LibraryModel.h"
#include "cusym/AccessPath.h"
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
                                         const CodeIndex &Index) {
  if (const auto *New = Made.as<CXXNewExpr>()) {
    // A project's own operator may hand out managed memory.
    const FunctionDecl *Operator = New->getOperatorNew();
    if (!Operator || !Operator->isReplaceableGlobalAllocationFunction() ||
        !(Operator->isImplicit() || isLibrary(*Operator->getMostRecentDecl())))
      return std::nullopt;
    std::optional<int64_t> Count = 1;
    if (New->isArray()) {
      const Node *Length = Made.child(New->getArraySize().value_or(nullptr));
      Count = Length ? constantValue(*Length, Index) : std::nullopt;
    }
    return HostBuffer{
        &Owner, times(Count, sizeOf(New->getAllocatedType(), Index.context()))};
  }
  const std::optional<Call> C = Call::at(Made);
  if (!C || !llvm::is_contained({"malloc", "calloc"}, C->name()) ||
      !isLibrary(*C->Callee))
    return std::nullopt;
  std::optional<int64_t> Size = 1;
  for (const Node *Factor : C->Args)
    Size = times(Size, constantValue(*Factor, Index));
  return HostBuffer{&Owner, Size};
}

/// Whether the use \p Ref of a vector cannot change its length.
static bool keepsLength(const Node *Ref) {
  const Node &Use = Ref->outer();
  const std::optional<Call> C = Call::taking(Use);
  if (Use.type().isConstQualified() ||
      (Use.Initialises && Use.Initialises->isImplicit()))
    return true;
  return C && C->Callee && C->Object == &Use &&
         (C->Callee->getOverloadedOperator() == OO_Subscript ||
          llvm::is_contained({"at", "back", "begin", "data", "end", "front"},
                             C->name()));
}

static std::optional<int64_t> lengthOf(const VarDecl &Vector,
                                       const CodeIndex &Index) {
  const Node *Init = Index.initialiser(&Vector);
  const std::optional<Call> Made = Init ? Call::at(Init->core()) : std::nullopt;
  if (!Made || !Made->At->is<CXXConstructExpr>() || !Vector.hasLocalStorage() ||
      !llvm::all_of(Index.references(&Vector), keepsLength))
    return std::nullopt;
  if (Made->Args.empty())
    return 0;
  const Node &First = Made->Args[0]->inner();
  if (!First.is<CXXStdInitializerListExpr>())
    return constantValue(First, Index);
  const ConstantArrayType *List =
      Index.context().getAsConstantArrayType(First.Children[0]->type());
  return List ? List->getSize().trySExtValue() : std::nullopt;
}

/// The elements of a vector, if \p Pointer is "v.data()" or "&v[0]".
static std::optional<HostBuffer> elementsAt(const Node &Pointer,
                                            const CodeIndex &Index) {
  const auto *Op = Pointer.as<UnaryOperator>();
  const bool IsAddress = Op && Op->getOpcode() == UO_AddrOf;
  const std::optional<Call> C =
      Call::at(IsAddress ? Pointer.Children[0]->inner() : Pointer);
  const VarDecl *Var = C && C->Object ? C->Object->core().variable() : nullptr;
  if (!C || !Var || !C->Callee ||
      standardClass(C->Object->type()) != "vector" ||
      !(IsAddress ? C->Callee->getOverloadedOperator() == OO_Subscript &&
                        constantValue(*C->Args[0], Index) == 0
                  : C->name() == "data"))
    return std::nullopt;
  const auto *Class = dyn_cast<ClassTemplateSpecializationDecl>(
      C->Object->type()->getAsCXXRecordDecl());
  if (!Class || Class->getTemplateArgs().size() != 2 ||
      standardClass(Class->getTemplateArgs()[1].getAsType()) != "allocator")
    return std::nullopt;
  return HostBuffer{
      Var, times(lengthOf(*Var, Index),
                 sizeOf(Pointer.type()->getPointeeType(), Index.context()))};
}

bool isUnsetPointer(const Node &Pointer, const CodeIndex &Index) {
  const VarDecl *Var = Pointer.core().variable();
  if (!Var || !Var->isLocalVarDecl() || !Var->getType()->isPointerType() ||
      Var->getType().isConstQualified() || !Index.isUnchanged(*Var))
    return false;
  // A null pointer may be tested first, and set only in another configuration.
  return !Var->hasInit() ||
         (Var->getInit()->IgnoreParenCasts()->isNullPointerConstant(
              Index.context(), Expr::NPC_ValueDependentIsNotNull) &&
          Index.references(Var).front() == &Pointer.core());
}

std::optional<HostBuffer> bufferAt(const Node &Pointer,
                                   const CodeIndex &Index) {
  if (const std::optional<AccessPath> Path =
          pointeePath(Pointer, Index, Aliases::Follow)) {
    // A reference may be to the first element of something larger.
    if (Path->Var->getType()->isReferenceType())
      return std::nullopt;
    const std::optional<int64_t> Size =
        sizeOf(Path->Root->type(), Index.context());
    const std::optional<int64_t> Offset = Path->offset();
    return HostBuffer{Path->Var, Size && Offset && *Offset >= 0
                                     ? std::optional(*Size - *Offset)
                                     : std::nullopt};
  }
  const Node &Value = definingValue(Pointer, Index);
  const VarDecl *Owner = Pointer.core().variable();
  if (isUnsetPointer(Pointer, Index))
    return HostBuffer{Owner, 0};
  const std::optional<HostBuffer> Block =
      Owner ? blockOf(Value, *Owner, Index) : std::nullopt;
  return Block ? Block : elementsAt(Value, Index);
}

} // namespace cusym
