// Parses files again, with the macros that bring in the
// code that their #ifs left out.
#ifndef CUSYM_DRIVER_CONFIGURATIONS_H
#define CUSYM_DRIVER_CONFIGURATIONS_H

#include "driver/Batch.h"
#include "driver/Program.h"

namespace cusym {

/// Adds to \p P the findings in \p All the branches that its files leave out,
/// or else in each that holds a file's body and may await a missing header.
/// Gives the ones that no configuration was read in full for.
llvm::Expected<std::vector<Branch>> checkBranches(Program &P, Batch &Parser,
                                                  bool All);

/// \p Pins as flags of a compiler.
std::string flagsOf(llvm::ArrayRef<std::string> Pins);

} // namespace cusym

#endif
