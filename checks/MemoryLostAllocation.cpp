// cuda-memory-lost-allocation: a function allocates into its own copy of a
// pointer, and its caller goes on with the one that it had.
#include "checks/Check.h"

using namespace clang;

namespace cusym {

/// Whether the kernel of \p Launch tests \p Argument, and so may expect null.
static bool isOptional(const Call &Launch, const Node &Argument,
                       const Facts &F) {
  const Body *Kernel = F.index().bodyOf(Launch.Callee);
  return !Kernel || Kernel->any([&](const Node &N) {
    const auto *Op = N.as<BinaryOperator>();
    return (N.isCast(CK_PointerToBoolean) || (Op && Op->isEqualityOp())) &&
           llvm::any_of(N.Children, [&](const Node *Side) {
             const std::optional<Cell> Where =
                 Side->type()->isPointerType() ? cellOf(*Side) : std::nullopt;
             return Where && Where->Holder == Kernel->function()->getParamDecl(
                                                  Launch.indexOf(Argument));
           });
  });
}

/// The variable that \p N names, or copies.
static const VarDecl *variableOf(const Node &N) {
  const std::optional<Call> C = Call::at(N.core());
  return (C && C->isTrivialCopy() ? *C->Args[0] : N).core().variable();
}

/// A use of \p Part of \p Argument's variable by the runtime or a kernel, if
/// nothing ever gives that part memory.
static const Node *useOfUnset(const Node &Argument, const Route &Part,
                              const Facts &F) {
  const VarDecl *Var = variableOf(Argument);
  if (!Var || isa<ParmVarDecl>(Var) || Var->getType()->isReferenceType() ||
      !isDefinedHere(*Var) ||
      llvm::any_of(F.stores().to(Var), [&](const Store &S) {
        return covers(S.Target, Part) != Overlap::No && !S.isNull();
      }))
    return nullptr;
  for (const Node *Ref : F.index().references(Var)) {
    const Node *Use = &widestPart(*Ref);
    const std::optional<Cell> Where = cellOf(*Use);
    while (Use->Parent &&
           Use->Parent->is<CastExpr, ParenExpr, CXXConstructExpr>())
      Use = Use->Parent;
    if (const std::optional<Call> C = Call::taking(*Use);
        C && Ref->First > Argument.Last && Where &&
        covers(Where->Path, Part) == Overlap::Yes &&
        (C->At->is<CUDAKernelCallExpr>()
             ? !isOptional(*C, *Use, F)
             : C->performs(Operation::Copy) || C->performs(Operation::Fill)))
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
    const std::optional<Cell> Where = Pointer ? cellOf(*Pointer) : std::nullopt;
    const auto *Parameter =
        dyn_cast_or_null<ParmVarDecl>(Where ? Where->Holder : nullptr);
    if (!Where || !Parameter || Where->isIndirect() ||
        Parameter->getDeclContext() != C.At->In->function())
      continue;
    const Flow Memory = follow(*Slot, Start::ResultSlot, F);
    if (Memory.Escapes || Memory.has(Sink::Freed) ||
        Parameter->getType().isDestructedType())
      continue;
    for (const Call &Caller : C.At->In->callers()) {
      const Node *Argument =
          Caller.arg(static_cast<int>(Parameter->getFunctionScopeIndex()));
      const Node *Use = Argument && !Caller.At->type()->isPointerType()
                            ? useOfUnset(*Argument, Where->Path, F)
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
