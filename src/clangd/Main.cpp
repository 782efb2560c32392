// cusym-clangd: clangd itself, with the checks linked in.
#include "Build.h"
#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/StringRef.h"
#include <vector>

// clangd's headers are not installed, so what is needed of them is declared
// here.
namespace clang::clangd {
int clangdMain(int Argc, char *Argv[]);

namespace remote {
/// Has the layout of the std::unique_ptr that clangd expects.
// NOLINTNEXTLINE(misc-use-internal-linkage): getClient must be visible
struct NoIndex {
  void *Pointer = nullptr;
  ~NoIndex() {} // NOLINT(modernize-use-equals-default): not trivial, as there
};
/// Stands in for the remote index client, which would need gRPC.
// NOLINTNEXTLINE(misc-use-internal-linkage)
NoIndex getClient(llvm::StringRef, llvm::StringRef) { return {}; }
} // namespace remote
} // namespace clang::clangd

int main(int Argc, char **Argv) {
  std::vector<char *> Args(Argv, Argv + Argc);
  // clangd would look for clang's own headers beside this program.
  char Resources[] = "--resource-dir=" CUSYM_RESOURCE_DIR;
  if (llvm::none_of(
          Args, [](llvm::StringRef A) { return A.contains("-resource-dir"); }))
    Args.insert(Args.begin() + 1, Resources);
  Args.push_back(nullptr);
  return clang::clangd::clangdMain(static_cast<int>(Args.size()) - 1,
                                   Args.data());
}
