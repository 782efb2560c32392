// cuda-symbol-host-pointer: an upload holds an address that only the host can
// use, and a kernel uses it.
#include "checks/Paths.h"

namespace cusym {

static std::string faultOf(const Incident &What) {
  const std::string Kernel = nameOf(What.Now);
  switch (What.Kind) {
  case Incident::HostVTable:
    return "the host's table of virtual functions, and " + Kernel +
           " calls one of them; the kernel crashes";
  case Incident::HostFunction:
    return "a function's host address, and " + Kernel +
           " calls it; the kernel crashes";
  default:
    return ("a pointer to " + nameOf(What.Where) + ", and " + Kernel +
            " follows it" + UnlessShared)
        .str();
  }
}

void checkHostPointer(const Simulation &S, Reporter &R) {
  for (const Incident &What : S.incidents()) {
    if (What.Kind < Incident::HostPointer ||
        What.Kind > Incident::HostFunction || !What.Var)
      continue;
    Report &Made = reportAt(*What.Before.At, What,
                            "upload to " + described(*What.Var, S.facts()) +
                                " holds " + faultOf(What),
                            R);
    noteCalls(Made, What.Before);
    if (What.Kind == Incident::HostPointer)
      noteOrigin(Made, What);
    else if (What.Cause)
      Made.note(*What.Cause, What.Kind == Incident::HostVTable
                                 ? "the host makes the object here"
                                 : "the host takes the address here");
    noteStep(Made, What.Now, "the kernel is launched here")
        .note(*What.Now.Inside, "it uses the address here");
  }
}

} // namespace cusym
