// Keeps the first error of a parse, and guesses what would cure it.
#ifndef CUSYM_DRIVER_ERRORS_H
#define CUSYM_DRIVER_ERRORS_H

#include "clang/Basic/Diagnostic.h"

namespace cusym {

class FirstError : public clang::DiagnosticConsumer {
public:
  explicit FirstError(llvm::StringRef CudaVersion) : CudaVersion(CudaVersion) {}

  void HandleDiagnostic(clang::DiagnosticsEngine::Level Level,
                        const clang::Diagnostic &Info) override;

  /// "file:line:column: text", or empty if there was no error.
  std::string Message, Cure;
  /// Whether an error may come from clang's stricter rules on __host__ and
  /// __device__.
  bool MayBeAboutSides = false;

private:
  std::string cureFor(llvm::StringRef Text) const;

  std::string CudaVersion;
};

/// Whether some release of CUDA removed the API called \p Name, which follows
/// a '.' or '->' if \p IsMember.
bool isRemoved(llvm::StringRef Name, bool IsMember);

} // namespace cusym

#endif
