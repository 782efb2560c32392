// After a crash, finds the functions that cause it, so that the findings in the
// rest of the file are not lost.
#ifndef CUSYM_DRIVER_RESCUE_H
#define CUSYM_DRIVER_RESCUE_H

#include "driver/Parse.h"

namespace cusym {

/// \p Parse parses the file in a child, without the bodies that its argument
/// chooses, and gives nothing if that crashes. The result is that of a parse
/// without the culprits, or nothing if the cause lies outside all bodies.
std::optional<Parsed>
rescue(llvm::function_ref<std::optional<Parsed>(const BodyFilter &)> Parse);

} // namespace cusym

#endif
