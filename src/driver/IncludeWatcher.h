// A file's leading includes are the library headers that it includes before it
// has any code. They may come from the project's own headers:
//
//   #include "grid.h"         // has only a guard and #include <vector>
//   #define BLOCK 256
//   #include <thrust/sort.h>  // leads too, as Thrust never mentions BLOCK
//   int Count;
//   #include <numeric>        // does not lead
//
// Reading them first, from a prelude, changes nothing for the file.
#ifndef CUSYM_DRIVER_LEAD_H
#define CUSYM_DRIVER_LEAD_H

#include "driver/Prelude.h"
#include <functional>

namespace clang {
class Preprocessor;
class Token;
} // namespace clang

namespace cusym {

/// Preprocesses the main file up to its first code, without reading libraries.
/// That makes the result a forecast, which followLead() puts to the test.
std::vector<LibraryInclude> forecastLead(clang::Preprocessor &PP);

/// Makes \p PP, which has loaded \p Used, pass over the includes that it holds.
/// If the file turns out not to begin with just those, or if its macros could
/// affect them or be affected, \p Fits is cleared and the file ends at once.
/// The result must be shown every token.
std::function<void(const clang::Token &)>
followLead(clang::Preprocessor &PP, const Prelude &Used, bool &Fits);

} // namespace cusym

#endif
