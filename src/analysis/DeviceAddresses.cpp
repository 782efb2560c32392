// Judges what becomes of the result of cudaGetSymbolAddress.
#include "analysis/DeadCode.h"
#include "cusym/Analysis.h"
#include "cusym/HostBuffer.h"
#include "clang/AST/ASTContext.h"

using namespace clang;

namespace cusym {

/// The buffer of the copy \p C that \p F is not.
static const Node *otherSide(const Fate &F, const Call &C,
                             const RuntimeFunction &Api) {
  return C.arg(Api.position(F.writes() ? Role::Source : Role::Destination));
}

/// Whether \p F takes the address of the pointer \p Var for its value.
static bool isTakenForBuffer(const Fate &F, const VarDecl &Var) {
  const ASTContext &Ctx = Var.getASTContext();
  const QualType Target = Var.getType()->getPointeeType();
  const std::optional<Call> C = Call::taking(*F.At);
  // These types may stand for the pointer itself.
  if (!C || Target.isNull() || Target->isVoidType() || Target->isCharType() ||
      Target->isPointerType() ||
      (Target->isIntegerType() &&
       sizeOf(Target, Ctx) == sizeOf(Var.getType(), Ctx)))
    return false;
  const RuntimeFunction *Api = runtimeFunction(C->Callee);
  const Node *Data = F.At;
  if (Api && F.isCopy())
    Data = otherSide(F, *C, *Api);
  else if (!C->At->is<CUDAKernelCallExpr>())
    return false;
  const Type *Held =
      !Data
          ? nullptr
          : (Api ? Data->core() : *Data).type()->getPointeeOrArrayElementType();
  return Held && Ctx.hasSameUnqualifiedType(QualType(Held, 0), Target);
}

/// Whether the other side of the copy \p F is the shadow of \p Var.
static bool copiesOwnShadow(const Fate &F, const VarDecl &Var,
                            const CodeIndex &Index) {
  const std::optional<Call> C = Call::taking(*F.At);
  const RuntimeFunction *Api = C ? runtimeFunction(C->Callee) : nullptr;
  const Node *Other =
      C && Api && copyKind(*C, *Api, Index) != CopyKind::DeviceToDevice
          ? otherSide(F, *C, *Api)
          : nullptr;
  const std::optional<AccessPath> Path =
      Other ? pointeePath(*Other, Index, Aliases::Follow) : std::nullopt;
  return Path && Path->Var->getCanonicalDecl() == Var.getCanonicalDecl();
}

void Analysis::judgeAddressCount(const SymbolCall &SC, const Fate &F) {
  const std::optional<Call> C = Call::taking(*F.At);
  const RuntimeFunction *Api = C ? runtimeFunction(C->Callee) : nullptr;
  const Role Is = C && Api ? Api->role(C->indexOf(*F.At)) : Role::Other;
  const Node *Count = C && Api && (F.isCopy() || Is == Role::DeviceMemory)
                          ? C->arg(Api->position(Role::Count))
                          : nullptr;
  const std::optional<int64_t> Size =
      SC.Key ? sizeOf(SC.Key->Root->type(), context()) : std::nullopt;
  if (Count && Size && constantValue(*Count, Index) > Size &&
      !isSizeChecked(*Count))
    add({Mistake::AddressOverflow,
         Count->S->getBeginLoc(),
         Count,
         SC.Key->Var,
         nullptr,
         &SC,
         F,
         *Size,
         {}});
}

void Analysis::judgeDeviceAddress(const SymbolCall &SC) {
  const bool IsLookup = SC.Api && SC.Api->Name == "cudaGetSymbolAddress";
  if (!(IsLookup || SC.ReturnsAddress) || !SC.Key ||
      !hasShadow(spaceOf(*SC.Key->Var)))
    return;
  if (IsLookup && isUnsetPointer(*SC.arg(Role::Result), Index))
    return add(Mistake::MissingResultAmpersand, SC, *SC.arg(Role::Result),
               SC.Key->Var);
  const Flow Address = IsLookup
                           ? follow(*SC.arg(Role::Result), Start::ResultSlot)
                           : follow(*SC.C.At, Start::Pointer);
  for (const Fate &F : Address.Fates) {
    const std::optional<Call> C = Call::taking(*F.At);
    const bool Uploads = F.Is == Fate::CopyDestination ||
                         (C && C->name().starts_with("cudaMemset"));
    if (Uploads || F.isCopy())
      (Uploads ? CopiedTo : CopiedFrom).insert(&SC);
    if (F.isCopy() && copiesOwnShadow(F, *SC.Key->Var, Index))
      Staged.insert(SC.Key->Var->getCanonicalDecl());
    // Unlike a shadow, a host pointer that shares the variable is no fault.
    if (F.Doubtful)
      continue;
    std::optional<Mistake> Is;
    if (F.Is == Fate::Symbol || F.Is == Fate::SymbolHolder)
      HoldsAddress[F.At] = SC.Key->Var;
    else if (F.isHostAccess())
      Is = Mistake::DeviceAddressAccessed;
    else if (F.Is == Fate::Freed)
      Is = Mistake::DeviceAddressFreed;
    // A symbol copy accepts a device buffer with its default kind.
    else if (F.isCopy() && F.Expected == Fate::Placement::Host && C &&
             !runtimeFunction(C->Callee)->has(Role::Symbol))
      Is = Mistake::DeviceAddressAsHost;
    else if (Uploads && isFoldable(*SC.Key->Var))
      Is = Mistake::ConstUpload;
    else if (isTakenForBuffer(F, *SC.Key->Var))
      Is = Mistake::PointerAddressAsBuffer;
    else
      judgeAddressCount(SC, F);
    if (Is)
      add({*Is,
           F.At->S->getBeginLoc(),
           F.At,
           SC.Key->Var,
           nullptr,
           &SC,
           F,
           0,
           {}});
  }
}

} // namespace cusym
