// Narrows a run to some of the files, and adds those that must be heard too.
#ifndef CUSYM_CLI_SELECTION_H
#define CUSYM_CLI_SELECTION_H

#include "cli/Options.h"
#include "cli/Program.h"

namespace cusym {

/// The top of the repository that is being checked, or the working directory.
std::string topOf(llvm::ArrayRef<Job> Jobs);

/// Leaves in \p Jobs those that the change affects, and gives the others.
llvm::Expected<std::vector<Job>>
keepAffected(std::vector<Job> &Jobs, llvm::StringRef Top, const Options &O);

/// Leaves in \p Jobs those of the shard that \p O names.
void keepShard(std::vector<Job> &Jobs, const Options &O);

/// Parses \p Jobs, which must outlive \p P, for what they say of the others.
llvm::Error addCarriers(std::vector<Job> &Jobs, llvm::StringRef What,
                        Batch &Parser, Program &P);

/// Leaves in \p Others the files that may have a copy of a variable of \p P.
void keepPeers(std::vector<Job> &Others, const Program &P);

/// A fix in a header also changes the files that were not asked for but include
/// it, so they must be heard.
std::vector<Job> includersOf(Project &Sources, const Program &P);

} // namespace cusym

#endif
