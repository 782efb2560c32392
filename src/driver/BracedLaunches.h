// nvcc accepts braced lists in a launch, as in "k<<<{2, 2}, {8, 8}>>>()". Clang
// does not.
#ifndef CUSYM_DRIVER_BRACEDLAUNCHES_H
#define CUSYM_DRIVER_BRACEDLAUNCHES_H

namespace clang {
class Preprocessor;
} // namespace clang

namespace cusym {

/// Makes \p PP hand the parser "dim3" before each such list.
void nameBracedDimensions(clang::Preprocessor &PP);

} // namespace cusym

#endif
