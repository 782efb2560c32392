// cuda-symbol-copy-direction: a symbol copy has an impossible kind, or its kind
// where the offset belongs.
#include "checks/Checks.h"

namespace cusym {

void describeCopyDirection(const Misuse &M, const Analysis &A, Report &R) {
  const SymbolCall &SC = *M.In;
  const std::string Of = M.Var ? " for " + described(*M.Var, A) : "";
  if (M.Is == Mistake::KindAsOffset) {
    R.Text = calleeOf(SC.C) + " is given a copy kind as its offset" + Of +
             "; the copy starts " +
             (SC.Offset ? bytes(*SC.Offset) + " " : "too far ") +
             "into the variable, or fails if it then does not fit";
    return;
  }
  const std::optional<CopyKind> Kind = copyKind(SC.C, *SC.Api, A.index());
  R.Text = calleeOf(SC.C) + " is given " +
           nameOf(Kind.value_or(CopyKind::Default)).str() + Of +
           (M.Is == Mistake::HostBufferAsDevice
                ? ", but the buffer is in host memory; the call fails with "
                  "cudaErrorInvalidValue"
                : "; the call fails with cudaErrorInvalidMemcpyDirection");
}

} // namespace cusym
