// cuda-symbol-copy-overflow: a symbol copy runs past the end of the symbol or
// of the host object.
#include "checks/Checks.h"

namespace cusym {

void describeCopyOverflow(const Misuse &M, const Analysis &A, Report &R) {
  const SymbolCall &SC = *M.In;
  const bool Uploads = SC.Goes == SymbolCall::Upload;
  R.Text = calleeOf(SC.C) + " copies " + bytes(SC.Bytes.value_or(0));
  if (M.Is == Mistake::SymbolOverflow) {
    if (const int64_t Offset = SC.Offset.value_or(0))
      R.Text += " at offset " + std::to_string(Offset);
    R.Text += (Uploads ? " into " : " out of ") + described(*M.Var, A) +
              ", which has " + std::to_string(M.Room) +
              "; the call fails with cudaErrorInvalidValue";
    return;
  }
  if (M.Var)
    R.Text += (Uploads ? " into " : " out of ") + described(*M.Var, A);
  const std::optional<AccessPath> Buffer =
      pointeePath(*SC.Buffer, A.index(), Aliases::Follow);
  if (!Buffer)
    return;
  R.Text += ", but " + quoted(*Buffer->Var) + " has room for " +
            std::to_string(M.Room) + "; the copy " +
            (Uploads ? "reads" : "overwrites") + " the host memory behind it";
  R.Notes.push_back(
      {Buffer->Var->getLocation(), quoted(*Buffer->Var) + " is declared here"});
}

} // namespace cusym
