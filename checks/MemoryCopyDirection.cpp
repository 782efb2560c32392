// cuda-memory-copy-direction: a copy or a fill takes pageable host memory for
// the device's.
#include "checks/Paths.h"

using namespace clang;

namespace cusym {

static Proposal correctKind(const Incident &What) {
  const Call C = Call::at(*What.Now.At).value_or(Call());
  const Node *Kind = C.arg(Role::Kind);
  if (!Kind || What.Other != Region::Device)
    return Proposal::refuse(
        "pass device memory, or use the host's own function");
  if (!Kind->core().is<DeclRefExpr>() || Kind->core().variable())
    return Proposal::refuse(
        "give the variable that holds the kind the right direction");
  const CopyKind Right = C.roleOf(*What.Argument) == Role::Source
                             ? CopyKind::HostToDevice
                             : CopyKind::DeviceToHost;
  Proposal P = changeArgument(
      *Kind, "use the direction of the pointers",
      [=](Editor &E) { E.replace(*Kind, E.inOwnWords(nameOf(Right), *Kind)); });
  if (!What.IsCureSure || !What.Now.Calls.empty())
    P.Assumes = "the kind is wrong, and not the order of the pointers";
  if (What.IsCureSure && What.Cause && What.Cause->In == What.Now.At->In)
    P.Assumes.clear();
  return P;
}

void checkMemoryCopyDirection(const Simulation &S, Reporter &R) {
  llvm::SmallPtrSet<const Node *, 4> Reported;
  for (const Incident &What : S.incidents())
    if (What.Kind == Incident::WrongKind && Reported.insert(What.Now.At).second)
      noteOrigin(noteCalls(reportAt(*What.Argument, What,
                                    nameOf(What.Now) + " takes " +
                                        nameOf(What.Where).str() +
                                        " for device memory; the call fails "
                                        "with cudaErrorInvalidValue",
                                    R),
                           What.Now),
                 What)
          .fix([&](const Survey &) { return correctKind(What); });
}

} // namespace cusym
