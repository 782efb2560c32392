// Stops with a clear message when a module is loaded into the wrong LLVM, where
// it would otherwise crash or find nothing.
#include "llvm/Config/llvm-config.h"
#include <cstdio>
#include <cstdlib>
#include <dlfcn.h>

// The priority puts this before the constructors that register the checks.
__attribute__((constructor(101))) static void checkHostVersion() {
  using GetVersion = void (*)(unsigned *, unsigned *, unsigned *);
  const auto Get =
      reinterpret_cast<GetVersion>(dlsym(RTLD_DEFAULT, "LLVMGetVersion"));
  unsigned Major = LLVM_VERSION_MAJOR, Minor = 0, Patch = 0;
  if (Get)
    Get(&Major, &Minor, &Patch);
  if (Major == LLVM_VERSION_MAJOR)
    return;
  std::fprintf(stderr,
               "cusym: error: this module was built for LLVM %d, but is loaded "
               "into LLVM %u\n",
               LLVM_VERSION_MAJOR, Major);
  std::_Exit(2);
}
