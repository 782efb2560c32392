// cuda-memory-lost-allocation: a function allocates into its own copy of a
// pointer, and its caller goes on with the one that it had.
#include "checks/Check.h"

using namespace clang;

namespace cusym {

/// A use of \p Argument's variable by the runtime or a kernel, if nothing ever
/// gives that variable memory.
static const Node *useOfUnset(const Node &Argument, const Facts &F) {
  const VarDecl *Var = Argument.core().variable();
  if (!Var || isa<ParmVarDecl>(Var) || Var->getType()->isReferenceType() ||
      !isDefinedHere(*Var) ||
      llvm::any_of(F.stores().to(Var), [](const Store &S) {
        return !S.Target.followsPointer() && !S.isNull();
      }))
    return nullptr;
  for (const Node *Ref : F.index().references(Var)) {
    const Node *Use = Ref;
    while (Use->Parent && Use->Parent->is<CastExpr, ParenExpr>())
      Use = Use->Parent;
    if (const std::optional<Call> C = Call::taking(*Use);
        C && Ref->First > Argument.Last &&
        (C->At->is<CUDAKernelCallExpr>() || C->performs(Operation::Copy) ||
         C->performs(Operation::Fill)))
      return Ref;
  }
  return nullptr;
}

void checkMemoryLostAllocation(const Facts &F, Reporter &R) {
  for (const Call &C : F.index().runtimeCalls()) {
    const Node *Slot = C.api()->Does >= Operation::AllocateDevice &&
                               C.api()->Does <= Operation::AllocatePinned
                           ? C.arg(Role::Result)
                           : nullptr;
    const Node *Pointer = Slot ? Slot->core().operandOf(UO_AddrOf) : nullptr;
    const auto *Parameter = dyn_cast_or_null<ParmVarDecl>(
        Pointer ? Pointer->inner().variable() : nullptr);
    if (!Parameter || !Parameter->getType()->isPointerType() ||
        Parameter->getDeclContext() != C.At->In->function())
      continue;
    const Flow Memory = follow(*Slot, Start::ResultSlot, F);
    if (Memory.Escapes || Memory.has(Sink::Freed))
      continue;
    for (const Call &Caller : C.At->In->callers()) {
      const Node *Argument =
          Caller.arg(static_cast<int>(Parameter->getFunctionScopeIndex()));
      const Node *Use = Argument && !Caller.At->type()->isPointerType()
                            ? useOfUnset(*Argument, F)
                            : nullptr;
      if (!Use || !F.execution()
                       .general(*Caller.At->In)
                       .enter(Caller, *C.At->In)
                       .reaches(*C.At))
        continue;
      R.report(*Slot, nullptr,
               calleeOf(C) + " stores its result in by-value parameter " +
                   quoted(*Parameter) +
                   "; the caller's pointer stays unset, and the memory is lost")
          .note(*Argument, "the caller passes its pointer here")
          .note(*Use, "and uses it here")
          .noFix("take the pointer by reference, or return it");
      break;
    }
  }
}

} // namespace cusym
