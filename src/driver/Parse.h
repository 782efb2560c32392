// Runs clang over one file. That leaves its memory to the end of the process,
// so it belongs in a child.
#ifndef CUSYM_DRIVER_PARSE_H
#define CUSYM_DRIVER_PARSE_H

#include "driver/Inputs.h"
#include "driver/Outcome.h"
#include "driver/Prelude.h"
#include "project/Job.h"

namespace clang::tidy {
struct ClangTidyOptions;
} // namespace clang::tidy

namespace cusym {

/// Is given a name for the body of one of the user's functions, and says
/// whether to leave it out.
using BodyFilter = std::function<bool(llvm::StringRef)>;

struct Shortcuts {
  /// The prelude to try first, or null.
  const Prelude *Precompiled = nullptr;
  /// Whether a file that the scan clears goes unparsed.
  bool Scan = false;
  /// Whether to leave out the bodies of libraries that cannot matter.
  bool SkipBodies = false;
  /// For bodies that crash the parser. Each counts as an error.
  BodyFilter Omits = nullptr;
};

struct Parsed {
  Outcome Result;
  /// Whether it is a failure that a shortcut may have caused.
  bool IsDoubtful = false;
  /// Whether it was passed over although it has the scan's tables.
  bool HasTables = false;
  /// The names of the bodies that Shortcuts::Omits chose.
  std::vector<std::string> Omitted = {};

  template <class Archive> void visit(Archive &A) {
    A(Result, IsDoubtful, HasTables, Omitted);
  }
};

Parsed parseFile(const Job &J, const clang::tidy::ClangTidyOptions &Options,
                 Shortcuts Use, LinkedFile Linked,
                 const llvm::IntrusiveRefCntPtr<RecordingFileSystem> &Disk);

} // namespace cusym

#endif
