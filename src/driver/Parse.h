// Runs clang over one file. These functions leave their memory to the end of
// the process, so they belong in a child.
#ifndef CUSYM_DRIVER_PARSE_H
#define CUSYM_DRIVER_PARSE_H

#include "driver/Inputs.h"
#include "driver/Outcome.h"
#include "project/Project.h"

namespace clang::tidy {
struct ClangTidyOptions;
} // namespace clang::tidy

namespace cusym {

struct Shortcuts {
  /// A precompiled prelude, or empty.
  std::string Prelude;
  /// Whether a file that the scan clears goes unparsed.
  bool Scan = false;
  /// Whether to leave out the bodies of libraries' plain functions.
  bool SkipBodies = false;
};

Outcome parseFile(const Job &J, const clang::tidy::ClangTidyOptions &Options,
                  const Shortcuts &Use,
                  const llvm::IntrusiveRefCntPtr<RecordingFileSystem> &Disk);

/// The part of \p Command that the prelude depends on.
std::vector<std::string> preludeCommand(llvm::ArrayRef<std::string> Command);

/// Precompiles the CUDA prelude and then \p Headers for \p J into \p Path.
bool buildPrelude(const Job &J, llvm::ArrayRef<std::string> Headers,
                  llvm::StringRef Path,
                  llvm::IntrusiveRefCntPtr<RecordingFileSystem> FS);

} // namespace cusym

#endif
