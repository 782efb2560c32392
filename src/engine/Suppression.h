// Whether clang-tidy will show a report. It decides only once a warning is
// emitted, which is too late to keep a variable from being half converted.
#ifndef CUSYM_ENGINE_SUPPRESSION_H
#define CUSYM_ENGINE_SUPPRESSION_H

#include "clang-tidy/ClangTidyDiagnosticConsumer.h"
#include "llvm/Support/Regex.h"

namespace cusym {

enum class Hider { None, SystemHeader, HeaderFilter, NoLint, Baseline };

class Suppression : private clang::DiagnosticConsumer {
public:
  Suppression(const clang::tidy::ClangTidyOptions &Options,
              clang::SourceManager &SM);

  /// What hides a report of \p Check at \p Loc.
  Hider hiderOf(llvm::StringRef Check, clang::SourceLocation Loc);

  /// Complaints about NOLINTBEGIN and NOLINTEND comments that do not pair up.
  llvm::SmallVector<clang::tooling::Diagnostic, 0> Unmatched;

private:
  void HandleDiagnostic(clang::DiagnosticsEngine::Level Level,
                        const clang::Diagnostic &Info) override;

  llvm::Regex HeaderFilter, ExcludeFilter;
  clang::tidy::NoLintDirectiveHandler Comments;
#if LLVM_VERSION_MAJOR >= 21
  clang::DiagnosticOptions Settings;
#else
  clang::DiagnosticOptions *Settings = new clang::DiagnosticOptions;
#endif
  /// The reader of NOLINT takes a diagnostic, which only an engine can make.
  clang::DiagnosticsEngine Questions;
  llvm::DenseMap<clang::FileID, bool> HasComments;
  llvm::StringRef Asked;
  bool Answer = false;
};

} // namespace cusym

#endif
