// Makes the checks run in cusym-clang-tidy and cusym-clangd with no settings.
#include "clang-tidy/ClangTidyModule.h"
#include "llvm/Config/llvm-config.h"
#if LLVM_VERSION_MAJOR < 22
#include "clang-tidy/ClangTidyModuleRegistry.h"
#endif

using namespace clang::tidy;
using llvm::StringRef;

namespace {

/// A project's own Checks come after these, so "-*" still turns them off.
class Defaults : public ClangTidyModule {
public:
  void addCheckFactories(ClangTidyCheckFactories &) override {}
  ClangTidyOptions getModuleOptions() override {
    ClangTidyOptions Options;
    Options.Checks = "cuda-symbol-*";
    return Options;
  }
};

} // namespace

static const ClangTidyModuleRegistry::Add<Defaults>
    DefaultsRegistration("cusym-defaults", "Turns the checks on.");

// clangd runs only the checks that clangd::isFastTidyCheck() has in its table.
// The linker's --wrap sends its calls here.
#define IS_FAST "_ZN5clang6clangd15isFastTidyCheckEN4llvm9StringRefE"
std::optional<bool> isInTable(StringRef Check) asm("__real_" IS_FAST);
// NOLINTNEXTLINE(misc-use-internal-linkage): clangd's archive refers to it
std::optional<bool> isFast(StringRef Check) asm("__wrap_" IS_FAST);

std::optional<bool> isFast(StringRef Check) {
  return Check.starts_with("cuda-") ? true : isInTable(Check);
}
