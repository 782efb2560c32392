// cuda-symbol-host-read: host code reads the shadow of a device variable.
#include "checks/Checks.h"

namespace cusym {

void describeHostRead(const Misuse &M, const Analysis &A, Report &R) {
  const bool IsShared = A.spaceOf(*M.Var) == MemorySpace::Shared;
  R.Text = "host code reads " + described(*M.Var, A) +
           (IsShared ? "; it exists only while a kernel runs"
                     : "; it gets the host's shadow, not the device's value");
}

} // namespace cusym
