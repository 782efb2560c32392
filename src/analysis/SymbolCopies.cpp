// Judges the size and the direction of a symbol copy.
#include "analysis/DeadCode.h"
#include "analysis/Suspicion.h"
#include "cusym/HostBuffer.h"
#include "clang/AST/ASTContext.h"

using namespace clang;

namespace cusym {

/// Whether the program pins host memory, which a device copy then accepts.
static bool registersHostMemory(const CodeIndex &Index) {
  const ASTContext &Ctx = Index.context();
  return llvm::any_of(
      Ctx.getTranslationUnitDecl()->lookup(&Ctx.Idents.get("cudaHostRegister")),
      [](const NamedDecl *D) { return D->isUsed(); });
}

/// Returns whether the other arguments are where they belong.
bool Analysis::judgeKind(const SymbolCall &SC, const VarDecl *Var) {
  const Node &Offset = *SC.arg(Role::Offset);
  const auto *Enum = Offset.core().type()->getAs<EnumType>();
  if (Enum && Enum->getDecl()->getName() == "cudaMemcpyKind" &&
      SC.Offset != 0) {
    add(Mistake::KindAsOffset, SC, Offset, Var);
    return false;
  }
  const std::optional<CopyKind> Kind = copyKind(SC.C, *SC.Api, Index);
  if (Kind == CopyKind::HostToHost ||
      Kind == (SC.Goes == SymbolCall::Upload ? CopyKind::DeviceToHost
                                             : CopyKind::HostToDevice))
    add(Mistake::ImpossibleKind, SC, *SC.arg(Role::Kind), Var);
  if (Kind != CopyKind::DeviceToDevice)
    return true;
  if (const std::optional<HostBuffer> Buffer = bufferAt(*SC.Buffer, Index);
      Buffer && Buffer->Room != 0 &&
      spaceOf(*Buffer->Var) == MemorySpace::Host &&
      !registersHostMemory(Index) &&
      // With "&devicePointer" it is the buffer that is wrong.
      !SC.Buffer->core()
           .type()
           ->getPointeeOrArrayElementType()
           ->isPointerType())
    add(Mistake::HostBufferAsDevice, SC, *SC.arg(Role::Kind), Var);
  return true;
}

void Analysis::judgeCounts(const SymbolCall &SC, const VarDecl *Var) {
  if (!SC.Bytes || *SC.Bytes <= 0)
    return;
  const Node &Blamed = SC.Count ? *SC.Count : *SC.Symbol;
  const int64_t Offset = SC.Offset.value_or(0);
  if (const std::optional<int64_t> Size =
          Var && SC.Key && SC.Key->offset() == 0
              ? sizeOf(SC.Key->Root->type(), context())
              : std::nullopt;
      Size && Offset >= 0 && *SC.Bytes > *Size - Offset &&
      !isSizeChecked(*SC.C.At))
    return add(Mistake::SymbolOverflow, SC, Blamed, Var, *Size);
  if (const std::optional<HostBuffer> Buffer =
          SC.Buffer ? bufferAt(*SC.Buffer, Index) : std::nullopt;
      Buffer && Buffer->Room && *SC.Bytes > *Buffer->Room &&
      // An earlier use may be a test of whether there is any data.
      (Buffer->Room != 0 ||
       (!SC.C.At->isConditional() &&
        SC.C.At->contains(*Index.references(Buffer->Var).front()))))
    add(Mistake::BufferOverflow, SC, Blamed, Var, *Buffer->Room);
}

void Analysis::judgeCopy(const SymbolCall &SC) {
  if (SC.Goes == SymbolCall::Query || SC.C.At->expr()->containsErrors())
    return;
  const VarDecl *Var = SC.Key ? SC.Key->Var : nullptr;
  const MemorySpace Space = Var ? spaceOf(*Var) : MemorySpace::Unknown;
  if (!hasShadow(Space) && Space != MemorySpace::Managed)
    Var = nullptr;
  if (SC.Api && !judgeKind(SC, Var))
    return;
  if (Var && SC.Goes == SymbolCall::Upload && isFoldable(*Var))
    add(Mistake::ConstUpload, SC, *SC.Symbol, Var);

  if (Var && SC.Key && SC.Buffer && SC.Count)
    if (const std::optional<Mistake> Is = suspicionOf(SC, *SC.Key, Index)) {
      const bool BlamesCount = Is == Mistake::PointerSizedAsBuffer ||
                               Is == Mistake::CountNotBytes ||
                               Is == Mistake::WrongSizeOf;
      // An overflow is the more definite of the two faults.
      if (Is != Mistake::TypeMismatch ||
          !(SC.Bytes > sizeOf(Var->getType(), context())))
        return add(*Is, SC, BlamesCount ? *SC.Count : *SC.Buffer, Var);
    }
  judgeCounts(SC, Var);
}

} // namespace cusym
