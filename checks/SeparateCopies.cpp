// cuda-symbol-separate-copies: files that mean to share a variable each get a
// copy of their own.
#include "checks/Checks.h"

namespace cusym {

void describeSeparateCopies(const Misuse &M, const Analysis &A, Report &R) {
  const std::string Var = described(*M.Var, A);
  if (M.Is == Mistake::ExternWithoutLinking) {
    R.Text = Var + " is 'extern', but the file is compiled without relocatable "
                   "device code; it gets a copy of its own";
    R.Notes.push_back({M.Loc, "build with -rdc=true, or use the variable only "
                              "in the file that defines it"});
  } else if (M.Is == Mistake::HeaderUpload) {
    R.Text = "upload to this file's copy of " + Var +
             "; kernels in another file use a copy that is never set";
  } else {
    R.Text =
        "download from this file's copy of " + Var +
        "; the kernels that write it are in another file, which has its own";
  }
}

} // namespace cusym
