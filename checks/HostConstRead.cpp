// cuda-symbol-host-const-read: host code reads const device data, which only
// nvcc copies to the host.
#include "checks/Checks.h"

namespace cusym {

void describeHostConstRead(const Misuse &M, const Analysis &A, Report &R) {
  R.Text = "host code reads const " + described(*M.Var, A) +
           "; this is right under nvcc only, and reads zeros under clang";
}

} // namespace cusym
