// Which launches read a device variable, and what can have set it by then.
#ifndef CUSYM_PROGRAM_LAUNCHES_H
#define CUSYM_PROGRAM_LAUNCHES_H

#include "program/LinkedProgram.h"
#include "llvm/ADT/MapVector.h"

namespace cusym::program {

/// A launch, and a place where its kernel reads a variable.
struct LaunchedRead {
  const LinkedCall *Launch;
  const Routine *Reader;
  const summary::VariableRead *Read;
};

/// The outermost member that \p Read of \p Reader goes through, or null.
inline const Symbol *memberRead(const Routine &Reader,
                                const summary::VariableRead &Read,
                                const LinkedProgram &Program) {
  return Read.Members.empty() ? nullptr
                              : &Program.symbol(Reader.File, Read.Members[0]);
}

using ReadFilter = llvm::function_ref<bool(const summary::VariableRead &)>;

/// For each launch that gets to a read of \p Variable that \p Counts, the first
/// such read. Code behind a test of a variable that nothing sets is not run.
std::vector<LaunchedRead> launchesReading(const Symbol &Variable,
                                          const LinkedProgram &Program,
                                          ReadFilter Counts);

/// Those launches by their events.
using LaunchMap = llvm::MapVector<const Event *, LaunchedRead>;
LaunchMap launchEvents(const Symbol &Variable, const LinkedProgram &Program,
                       ReadFilter Counts);

/// Whether the function of the launch or call \p E can upload \p Variable
/// before it.
bool followsUpload(const Event &E, const Symbol &Variable);
/// Whether the function of \p E can launch a reader of \p Variable after it.
/// Its callers then have no say in what those two do.
bool precedesLaunch(const Event &E, const Symbol &Variable);
bool allFollowUpload(const LaunchMap &Launches, const Symbol &Variable);

/// The device variables that the host code of \p File uploads or downloads.
llvm::SetVector<const Symbol *> variablesCopiedIn(FileId File,
                                                  const LinkedProgram &Program);

/// The uploads of \p Variable, or none if anything else may write to it.
llvm::SmallVector<const Event *> onlyUploadsOf(const Symbol &Variable);

RoutineSet writersOf(const Symbol &Variable);

/// Whether `main` gets to one of \p Set.
bool isRunByMain(RoutineSet Set, const LinkedProgram &Program);

/// Whether no write of \p Variable can come before any of \p Launches.
bool isNeverSetBefore(const Symbol &Variable,
                      llvm::ArrayRef<LaunchedRead> Launches,
                      const LinkedProgram &Program);

/// The device variables that the device code of \p File reads.
llvm::SetVector<const Symbol *> variablesReadIn(FileId File,
                                                const LinkedProgram &Program);

/// The names of the device variables of \p File for which the program shows
/// neither that a right value comes before the launches, nor that none can.
std::vector<std::string> openVariables(FileId File,
                                       const LinkedProgram &Program);

/// A line for each device variable that is read, with all that may set it.
std::vector<std::string> describeVariables(const LinkedProgram &Program);

} // namespace cusym::program

#endif
