// nvcc accepts blanks inside the brackets of a launch, as in "k << <1, 1 >>
// >()", and some editors' formatters put them there. Clang does not.
#ifndef CUSYM_TOOLCHAIN_LAUNCHES_H
#define CUSYM_TOOLCHAIN_LAUNCHES_H

#include "llvm/ADT/StringRef.h"
#include <optional>
#include <string>

namespace cusym {

/// \p Text with those blanks moved inside the brackets, if it has any. Every
/// other character keeps its offset, so reports and fixes apply to the file as
/// it is.
std::optional<std::string> closeUpLaunches(llvm::StringRef Text);

} // namespace cusym

#endif
