// cuda-memory-host-pointer: a kernel follows a pointer to pageable host memory.
#include "checks/Paths.h"

namespace cusym {

void checkMemoryHostPointer(const Simulation &S, Reporter &R) {
  for (const Incident &What : S.incidents()) {
    if (What.Kind < Incident::HostPointer ||
        What.Kind > Incident::HostFunction || What.Var)
      continue;
    const std::string Fault =
        What.Kind == Incident::HostPointer
            ? (" follows a pointer to " + nameOf(What.Where) + UnlessShared)
                  .str()
            : " calls a function through an address that the host took; the "
              "kernel crashes";
    Report &Made = reportAt(What.Argument ? *What.Argument : *What.Now.At, What,
                            nameOf(What.Now) + Fault, R);
    noteOrigin(noteCalls(Made, What.Now), What);
    if (What.Before)
      noteStep(Made, What.Before, "the pointer is copied to the device here");
    Made.note(*What.Now.Inside, "the kernel uses it here");
  }
}

} // namespace cusym
