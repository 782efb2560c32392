// The file cusym-clang-tidy; see Program.h. A wheel cannot hold a link.
#include "support/Installation.h"
#include "tidy/Program.h"
#include <cstdio>
#include <unistd.h>

int main(int, char **Argv) {
  const std::string Program = cusym::installationPrefix() + "/bin/cusym-clangd";
  Argv[0] = const_cast<char *>(cusym::ClangTidyName);
  execv(Program.c_str(), Argv);
  std::perror(("cusym: error: cannot run " + Program).c_str());
  return 2;
}
