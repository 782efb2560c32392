// cuda-symbol-const-upload: the host uploads to a const variable, whose value
// kernels may have folded.
#include "checks/Checks.h"

namespace cusym {

void describeConstUpload(const Misuse &M, const Analysis &A, Report &R) {
  R.Text = "upload to const " + described(*M.Var, A) +
           "; the call succeeds, but kernels may keep using the initial value";
}

} // namespace cusym
