// Reads .clang-tidy files for the front ends that are not clang-tidy.
#ifndef CUSYM_ENGINE_CONFIGURATION_H
#define CUSYM_ENGINE_CONFIGURATION_H

#include "clang-tidy/ClangTidyOptions.h"
#include "llvm/Support/Error.h"

namespace cusym {

class Configuration {
public:
  /// \p Checks is a list of globs that is applied last.
  explicit Configuration(llvm::StringRef Checks);
  ~Configuration();

  /// The options for the source file \p Path. A .clang-tidy that was written
  /// with no thought of cusym leaves all its checks on, and hides no header.
  llvm::Expected<clang::tidy::ClangTidyOptions> forFile(llvm::StringRef Path);

private:
  class Provider;

  std::string Checks;
  std::string Failure;
  std::unique_ptr<Provider> Files;
  /// The checks that each list of globs comes to. Compiling globs is slow.
  llvm::StringMap<std::string> Enabled;
};

/// The names of all checks that \p Globs enables.
std::vector<llvm::StringRef> enabledChecks(llvm::StringRef Globs);

/// Whether one of the checks that run on request is on.
bool checksOrdinaryMemory(const clang::tidy::ClangTidyOptions &Options);

/// Fails unless each of \p Globs matches some check. A misspelt name would turn
/// a check off without a word.
llvm::Error checkGlobs(llvm::StringRef Globs);

/// "; did you mean NAME?" if one of \p Names is close to \p Given, or else
/// nothing. A \p Prefix that they share makes no two closer.
std::string didYouMean(llvm::StringRef Given,
                       llvm::ArrayRef<llvm::StringRef> Names,
                       llvm::StringRef Prefix);
/// The same for the names of the checks.
std::string didYouMeanCheck(llvm::StringRef Given);

} // namespace cusym

#endif
