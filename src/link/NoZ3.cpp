// Debian builds LLVM with the Z3 library, which only an option of the static
// analyser uses. These two definitions let the programs do without it.
#include "llvm/Support/ErrorHandling.h"

// The linker's --wrap sends the calls of llvm::CreateZ3Solver() here, and then
// drops the code that uses Z3.
void refuseSolver() asm("__wrap__ZN4llvm14CreateZ3SolverEv");
// A function for debuggers, which is never dropped, calls this one.
void refuseModel() asm("Z3_model_to_string");

// NOLINTBEGIN(misc-use-internal-linkage): LLVM's archives refer to them
void refuseSolver() {
  llvm::report_fatal_error("this program was built without Z3", false);
}
void refuseModel() { refuseSolver(); }
// NOLINTEND(misc-use-internal-linkage)
