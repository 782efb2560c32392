// Finds the headers of the C++ library that nvcc would use, without running a
// compiler.
#ifndef CUSYM_TOOLCHAIN_GCC_H
#define CUSYM_TOOLCHAIN_GCC_H

#include <string>
#include <vector>

namespace cusym {

/// The flags that give clang the library of the g++ on PATH, or failing that
/// the system's. Empty if neither is found, which leaves the search to clang.
///
/// Clang alone would miss a cluster's module or a conda environment, and would
/// take the newest gcc even if that has no C++ headers.
const std::vector<std::string> &cxxLibraryFlags();

} // namespace cusym

#endif
