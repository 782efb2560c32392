// cuda-symbol-host-write: host code writes to the shadow of a device variable.
#include "checks/Checks.h"

namespace cusym {

void describeHostWrite(const Misuse &M, const Analysis &A, Report &R) {
  R.Text = "host code writes to " + described(*M.Var, A) +
           "; the device never sees the value";
}

} // namespace cusym
