// Runs the checks over a parsed file, for the command and the compiler plugin.
#ifndef CUSYM_ENGINE_RUNNER_H
#define CUSYM_ENGINE_RUNNER_H

#include "engine/Unit.h"

namespace cusym {

class Runner {
public:
  explicit Runner(const clang::tidy::ClangTidyOptions &Options);

  Unit &unit() { return Work; }
  /// Matches and analyses the user's code.
  void run(clang::ASTContext &Ctx, clang::Preprocessor &PP);
  /// Whether the configuration makes the reports of \p Check errors.
  bool isError(llvm::StringRef Check) const {
    return Context.treatAsError(Check);
  }

private:
  clang::tidy::ClangTidyContext Context;
  Unit Work;
};

} // namespace cusym

#endif
