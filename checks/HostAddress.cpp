// cuda-symbol-host-address: the address of a shadow goes where real storage is
// needed.
#include "checks/Checks.h"

using namespace clang;

namespace cusym {

static StringRef consequence(const Fate &F) {
  const std::optional<Call> C = Call::taking(*F.At);
  const RuntimeFunction *Function = C ? runtimeFunction(C->Callee) : nullptr;
  if (F.Is == Fate::Freed)
    return "it was never allocated, so freeing it fails";
  if (F.Is == Fate::Device && Function && Function->has(Role::DeviceMemory))
    return "the call fails with cudaErrorInvalidValue";
  if (F.Is == Fate::Device)
    return "device code that uses it gets an illegal address";
  if (F.isCopy() && F.Expected == Fate::Placement::Device)
    return "the copy fails with cudaErrorInvalidValue";
  if (F.Is == Fate::LibraryWrite && Function)
    return "the result is stored in the host's shadow, and the device's "
           "variable "
           "stays as it was";
  if (F.writes())
    return "it writes to the host's shadow, which the device never sees";
  return "it gets the host's shadow, not the device's data";
}

void describeHostAddress(const Misuse &M, const Analysis &A, Report &R) {
  if (M.Cause)
    R.Text = "host address of " + described(*M.Var, A) + " is passed to " +
             calleeOf(*M.Cause) + "; " + consequence(*M.Cause).str();
}

} // namespace cusym
