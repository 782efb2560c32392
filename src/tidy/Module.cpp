// Adds the checks to whatever clang-tidy this code is loaded or linked into.
#include "checks/SymbolCheck.h"
#include "clang-tidy/ClangTidyModule.h"
#if LLVM_VERSION_MAJOR < 22
#include "clang-tidy/ClangTidyModuleRegistry.h"
#endif

using namespace clang::tidy;

namespace {

class CudaSymbolModule : public ClangTidyModule {
public:
  void addCheckFactories(ClangTidyCheckFactories &Factories) override {
    cusym::registerChecks(Factories, std::make_shared<cusym::Units>());
  }
};

} // namespace

static const ClangTidyModuleRegistry::Add<CudaSymbolModule>
    Registration("cuda-symbol", "Finds misuse of CUDA device variables.");
