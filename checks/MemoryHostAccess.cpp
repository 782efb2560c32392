// cuda-memory-host-access: host code reads or writes device memory.
#include "checks/Paths.h"

namespace cusym {

void checkMemoryHostAccess(const Simulation &S, Reporter &R) {
  for (const Incident &What : S.incidents())
    if (What.Kind == Incident::HostAccess)
      noteOrigin(
          noteCalls(reportAt(*What.Now.At, What,
                             std::string("host code ") +
                                 (What.Now.Writes ? "writes to" : "reads") +
                                 " device memory; the program crashes",
                             R),
                    What.Now),
          What);
}

} // namespace cusym
