// nvcc accepts braced lists in a launch, as in "k<<<{2, 2}, {8, 8}>>>()". Clang
// does not.
#ifndef CUSYM_DRIVER_BRACEDLAUNCHES_H
#define CUSYM_DRIVER_BRACEDLAUNCHES_H

#include <functional>

namespace clang {
class Preprocessor;
class Token;
} // namespace clang

namespace cusym {

/// Gives a token watcher that makes \p PP hand the parser "dim3" before each
/// such list.
std::function<void(const clang::Token &)>
bracedDimensionNamer(clang::Preprocessor &PP);

} // namespace cusym

#endif
