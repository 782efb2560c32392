// --all-configurations: parses files again, with the macros that bring in the
// code that their #ifs left out.
#ifndef CUSYM_DRIVER_CONFIGURATIONS_H
#define CUSYM_DRIVER_CONFIGURATIONS_H

#include "driver/Batch.h"
#include "driver/Program.h"

namespace cusym {

/// The branches that every file of \p P that reaches them leaves out.
std::vector<Branch> unreadBranches(const Program &P);

/// Adds to \p P the findings in those branches. Gives the ones that no
/// configuration could be read in full for.
llvm::Expected<std::vector<Branch>> checkBranches(Program &P, Batch &Parser);

/// \p Pins as flags of a compiler.
std::string flagsOf(llvm::ArrayRef<std::string> Pins);

} // namespace cusym

#endif
