// Decides from a flow's ends whether host code misuses a shadow or a device
// address.
#include "analysis/DeadCode.h"
#include "cusym/Analysis.h"
#include "clang/AST/ASTContext.h"

using namespace clang;

namespace cusym {

/// Whether every compiler gives the host the right value for \p U without
/// looking at the shadow.
static bool isFolded(const Use &U, const CodeIndex &Index) {
  const Node &Part = widestPart(*U.Ref);
  const Node *Load = Part.Parent;
  while (Load && (Load->isWrapper() || Load->is<ConditionalOperator>()))
    Load = Load->Parent;
  if (!Load || !Load->isCast(CK_LValueToRValue))
    return false;
  if (U.Var->getType()->isScalarType())
    return &Part == U.Ref;
  if (!U.Var->getAnyInitializer() || !U.Ref->variable()->isConstexpr())
    return false;
  Expr::EvalResult Value;
  return U.Ref->as<DeclRefExpr>()->isNonOdrUse() ||
         (!Load->expr()->isValueDependent() &&
          Load->expr()->EvaluateAsRValue(Value, Index.context()));
}

/// The lower the rank, the better \p F explains what goes wrong. Ends that are
/// no fault have none.
static std::optional<int> rankOf(const Fate &F) {
  switch (F.Is) {
  case Fate::Device:
  case Fate::Freed:
    return 0;
  case Fate::CopySource:
  case Fate::CopyDestination:
    return F.Expected == Fate::Placement::Device ? 0 : 2;
  case Fate::Write:
  case Fate::Update:
    return 1;
  case Fate::AnyMemory:
  case Fate::LibraryWrite:
    return 2;
  case Fate::LibraryRead:
    return 3;
  case Fate::Read:
    return 4;
  default:
    return std::nullopt;
  }
}

static Mistake mistakeOf(const Fate &Cause, const VarDecl &Var) {
  const bool Reads = Cause.Is == Fate::Read || Cause.Is == Fate::LibraryRead ||
                     (Cause.Is == Fate::CopySource && rankOf(Cause) != 0);
  if ((Reads || Cause.Is == Fate::AnyMemory) && isFoldable(Var))
    return Mistake::HostConstRead;
  if (Cause.Is == Fate::Write || Cause.Is == Fate::Update)
    return Mistake::HostWrite;
  if (Cause.Is == Fate::Read ||
      (Cause.Is == Fate::LibraryRead && Cause.At->expr()->isGLValue()))
    return Mistake::HostRead;
  return Mistake::HostAddress;
}

void Analysis::judgeUse(const Use &U) {
  if (Explained.contains(U.Ref) ||
      (isFoldable(*U.Var) && (isFolded(U, Index) || isCompileTime(*U.Ref))))
    return;
  const bool MayBeHandle = llvm::any_of(U.Ends.Fates, [](const Fate &F) {
    return F.Is == Fate::Symbol || F.isUnknown();
  });
  const Fate *Cause = nullptr;
  for (const Fate &F : U.Ends.Fates) {
    const std::optional<int> Rank = rankOf(F);
    if (!Rank || (F.Doubtful && MayBeHandle) || (Rank != 0 && isStaged(*U.Var)))
      continue;
    if (!Cause || Rank < rankOf(*Cause))
      Cause = &F;
  }
  if (Cause)
    add({mistakeOf(*Cause, *U.Var),
         U.Ref->expr()->getExprLoc(),
         U.Ref,
         U.Var,
         &U,
         nullptr,
         *Cause,
         0,
         {}});
}

/// Whether \p Slot is the value of a local pointer that never gets one.
static bool isUnsetPointer(const Node &Slot, const CodeIndex &Index) {
  const VarDecl *Var = Slot.core().variable();
  if (!Var || !Var->isLocalVarDecl() || !Var->getType()->isPointerType() ||
      Var->getType().isConstQualified() || !Index.isUnchanged(*Var))
    return false;
  return !Var->hasInit() ||
         Var->getInit()->IgnoreParenCasts()->isNullPointerConstant(
             Index.context(), Expr::NPC_ValueDependentIsNotNull);
}

void Analysis::judgeAddressCount(const SymbolCall &SC, const Fate &F) {
  const std::optional<Call> C = Call::taking(*F.At);
  const RuntimeFunction *Api = C ? runtimeFunction(C->Callee) : nullptr;
  // A copy that is given the address by way of memory has no use for the count.
  const Role Is = Api ? Api->role(C->indexOf(*F.At)) : Role::Other;
  const Node *Count = C && Api && (F.isCopy() || Is == Role::DeviceMemory)
                          ? C->arg(Api->position(Role::Count))
                          : nullptr;
  const std::optional<int64_t> Size =
      SC.Key ? sizeOf(SC.Key->Root->type(), context()) : std::nullopt;
  if (Count && Size && constantValue(*Count, Index) > Size)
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
    if (F.isCopy())
      (F.writes() ? CopiedTo : CopiedFrom).insert(&SC);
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
    else if (const std::optional<Call> C = Call::taking(*F.At);
             // A symbol copy accepts a device buffer with its default kind.
             F.isCopy() && F.Expected == Fate::Placement::Host && C &&
             !runtimeFunction(C->Callee)->has(Role::Symbol))
      Is = Mistake::DeviceAddressAsHost;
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
