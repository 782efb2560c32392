// Runs the checks over a parsed file, for the command and the compiler plugin.
#ifndef CUSYM_ENGINE_RUNNER_H
#define CUSYM_ENGINE_RUNNER_H

#include "checks/Unit.h"

namespace cusym {

struct RunHooks {
  /// Whether to report what only a comparison of all files can confirm.
  bool SeesAllFiles = false;
  /// Overrides clang's opinion, where some of its errors are excused.
  std::optional<bool> HasErrors;
  /// Gets each report that neither NOLINT nor a filter hides, and whether the
  /// configuration makes it an error.
  std::function<void(const Report &, bool IsError)> OnReport;
  std::function<void(llvm::StringRef)> OnConfigurationError;
  /// Called at the end if there was anything to analyse.
  std::function<void(const Analysis &, const FixPlan &)> OnAnalysis;
};

void runChecks(clang::ASTContext &Ctx, clang::Preprocessor &PP,
               const clang::tidy::ClangTidyOptions &Options,
               const RunHooks &Hooks);

} // namespace cusym

#endif
