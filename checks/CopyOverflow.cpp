// cuda-symbol-copy-overflow: a symbol copy runs past the end of the symbol or
// of the host object.
#include "checks/Checks.h"
#include "cusym/HostBuffer.h"

namespace cusym {

void describeCopyOverflow(const Misuse &M, const Analysis &A, Report &R) {
  const SymbolCall &SC = *M.In;
  if (M.Cause) {
    R.Text = calleeOf(*M.Cause) + " is given " +
             bytes(constantValue(*M.At, A.index()).value_or(0)) +
             " at the device address of " + described(*M.Var, A) +
             ", which has " + std::to_string(M.Room) +
             "; the call fails, or runs into other variables";
    R.Notes.push_back(
        {SC.C.At->S->getBeginLoc(), "the address is looked up here"});
    return;
  }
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
  const std::optional<HostBuffer> Buffer = bufferAt(*SC.Buffer, A.index());
  if (!Buffer)
    return;
  R.Text += ", but " + quoted(*Buffer->Var);
  if (M.Room == 0)
    R.Text += " has no memory for them; the call fails, or the program crashes";
  else
    R.Text += " has room for " + std::to_string(M.Room) + "; the copy " +
              (Uploads ? "reads" : "overwrites") + " the host memory behind it";
  R.Notes.push_back(
      {Buffer->Var->getLocation(), quoted(*Buffer->Var) + " is declared here"});
}

} // namespace cusym
