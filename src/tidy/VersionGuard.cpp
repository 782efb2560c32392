// Stops with a clear message when a module is loaded into the wrong LLVM, where
// it would otherwise crash or find nothing.
#include "llvm/Config/llvm-config.h"
#include <cstdio>
#include <cstdlib>
#include <dlfcn.h>
#include <string>

/// The major version of the Clang that loaded this module; 0 if it does not
/// say.
static unsigned hostVersion() {
#ifdef CUSYM_NEEDS_CLANG_TIDY
  // The virtual table of ClangTidyCheck, which clang itself lacks.
  if (!dlsym(RTLD_DEFAULT, "_ZTVN5clang4tidy14ClangTidyCheckE"))
    return 0;
#endif
  // clang::getClangFullVersion(), which every version has. It gives text such
  // as "Debian clang version 14.0.6".
  const auto Describe = reinterpret_cast<std::string (*)()>(
      dlsym(RTLD_DEFAULT, "_ZN5clang19getClangFullVersionB5cxx11Ev"));
  const std::string Text = Describe ? Describe() : "", Lead = "clang version ";
  const size_t At = Text.find(Lead);
  return At == std::string::npos
             ? 0
             : std::strtoul(&Text[At + Lead.size()], nullptr, 10);
}

// The priority puts this before the constructors that register the checks.
__attribute__((constructor(101))) static void checkHostVersion() {
  const unsigned Major = hostVersion();
  if (Major == LLVM_VERSION_MAJOR)
    return;
  const std::string Host =
      Major ? "LLVM " + std::to_string(Major) : "a program that cannot take it";
  std::fprintf(stderr,
               "cusym: error: this module was built for LLVM %d, but is loaded "
               "into %s; cusym-clang-tidy has the checks built in, and needs "
               "no module\n",
               LLVM_VERSION_MAJOR, Host.c_str());
  std::_Exit(2);
}
