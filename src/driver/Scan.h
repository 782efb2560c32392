// Tells from the preprocessed tokens alone that a file can hold no finding.
#ifndef CUSYM_DRIVER_SCAN_H
#define CUSYM_DRIVER_SCAN_H

#include "llvm/ADT/StringSet.h"

namespace clang {
class Preprocessor;
} // namespace clang

namespace cusym {

struct ScanResult {
  /// Whether the user's code shows what may be a device variable or a symbol
  /// call, or an error that shows without parsing.
  bool IsSuspect = true;
  /// Whether it has a kernel, a device function or a table.
  bool HasCuda = false;
  /// Whether a word in capitals stands where a macro from a missing header
  /// could make a device variable of what follows.
  bool MayHideVariable = false;
  /// The numbers and arrays of numbers that only device code names, and that
  /// are __device__ or have an initialiser. They do not make the file suspect.
  llvm::StringSet<> Tables;
};

/// Preprocesses the main file as far as it takes to tell.
ScanResult scan(clang::Preprocessor &PP);

} // namespace cusym

#endif
