// The command line.
#ifndef CUSYM_CLI_OPTIONS_H
#define CUSYM_CLI_OPTIONS_H

#include "driver/Batch.h"
#include "project/Project.h"
#include "report/Finding.h"

namespace cusym {

struct Options {
  enum Command { Check, Init, Compdb, Help, Version, ListChecks, Explain };

  Command Does = Check;
  std::vector<std::string> Paths;
  ProjectOptions Project;
  BatchOptions Batch;
  void (*Print)(const Results &, llvm::raw_ostream &) = nullptr;
  bool Fix = false, FixNotes = false, Diff = false, AllowErrors = false;
  bool AllConfigurations = false, Verbose = false;
  /// Whether the paths are files that changed, and not files to check.
  bool PathsChanged = false;
  /// The commit to compare with, or empty.
  std::string Changed;
  std::string ExportFixes, Baseline, WriteBaseline, Output, Explained;
  /// From 1.
  unsigned Shard = 1, Shards = 1;
  std::optional<bool> Colour;

  bool followsChange() const { return PathsChanged || !Changed.empty(); }
  bool plansFixes() const { return Fix || Diff || !ExportFixes.empty(); }
};

llvm::Expected<Options> parseOptions(llvm::ArrayRef<const char *> Args);

void printHelp(llvm::raw_ostream &OS);

} // namespace cusym

#endif
