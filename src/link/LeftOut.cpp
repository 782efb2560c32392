// Stands in for parts of LLVM that the programs refer to but can do without.
#include "llvm/Support/ErrorHandling.h"

// NOLINTBEGIN(misc-use-internal-linkage): LLVM's archives refer to these

// Debian builds LLVM with the Z3 library, which only an option of the static
// analyser uses. The linker's --wrap sends the calls of llvm::CreateZ3Solver()
// here, and then drops all code that uses Z3, but for one call in a function
// for debuggers.
void refuseSolver() asm("__wrap__ZN4llvm14CreateZ3SolverEv");
void refuseModel() asm("Z3_model_to_string");
void refuseSolver() {
  llvm::report_fatal_error("this program was built without Z3", false);
}
void refuseModel() { refuseSolver(); }

// clang-tidy sets up an assembler for every processor, only to parse
// Microsoft's __asm blocks. They would make up a sixth of the packages. The
// stand-ins are weak, since LLVM 19's clangd links the real ones in any case.
#define LLVM_TARGET(Name)                                                      \
  extern "C" LLVM_ATTRIBUTE_WEAK void LLVMInitialize##Name##TargetMC() {}
#include "llvm/Config/Targets.def"
#define LLVM_ASM_PARSER(Name)                                                  \
  extern "C" LLVM_ATTRIBUTE_WEAK void LLVMInitialize##Name##AsmParser() {}
#include "llvm/Config/AsmParsers.def"

// NOLINTEND(misc-use-internal-linkage)
