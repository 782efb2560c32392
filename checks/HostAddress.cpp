// cuda-symbol-host-address: the address of a shadow goes where real storage is
// needed.
#include "checks/Check.h"

using namespace clang;

namespace cusym {

static std::string consequence(const Sink &End) {
  const RuntimeFunction *Api = End.api();
  if (End.Kind == Sink::Freed)
    return "it was never allocated, so freeing it fails";
  if (End.Kind == Sink::Device && Api && Api->has(Role::DeviceMemory))
    return "the call fails with cudaErrorInvalidValue";
  if (End.Kind == Sink::Device)
    return "device code that uses it gets an illegal address (or the shadow, "
           "with HMM or ATS)";
  if (End.needsDeviceMemory())
    return "the copy fails with cudaErrorInvalidValue";
  if (End.Kind == Sink::LibraryWrite && Api)
    return "the result is stored in the host's shadow, and the device's "
           "variable stays as it was";
  if (End.writes())
    return "it writes to the host's shadow, which the device never sees";
  return "it gets the host's shadow, not the device's data";
}

void checkHostAddress(const Facts &F, Reporter &R) {
  for (const Use &U : F.uses()) {
    // Under nvcc, the shadow of const data holds the right values.
    auto IsFault = [&](const Sink &E) {
      return !E.isLoad() && !E.isStore() &&
             !(E.mayReadOnHost() && isFoldable(*U.Var));
    };
    const Sink *End =
        firstEnd(U, [](const Sink &E) { return E.needsDeviceMemory(); });
    if (!End)
      End = firstEnd(U, [&](const Sink &E) {
        return IsFault(E) && E.Kind != Sink::LibraryRead;
      });
    if (!End)
      End = firstEnd(U, IsFault);
    if (!End)
      continue;
    Report &Made = R.report(
        U, *End,
        End->needsDeviceMemory() ? Rank::WrongPlace : Rank::WrongOperand,
        "host address of " + described(*U.Var, F) + " is passed to " +
            calleeOf(*End) + "; " + consequence(*End));
    if (End->Kind == Sink::Freed)
      Made.noFix("the variable is not allocated, so it needs no freeing; "
                 "remove the call");
  }
}

} // namespace cusym
