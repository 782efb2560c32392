// Where a header is missing, clang gives up on more than depends on it. This
// brings back the parts that the checks can still judge.
#ifndef CUSYM_DRIVER_RECOVERY_H
#define CUSYM_DRIVER_RECOVERY_H

#include "clang/Basic/SourceLocation.h"
#include "llvm/ADT/ArrayRef.h"

namespace clang {
class Sema;
} // namespace clang

namespace cusym {

/// Revives each function whose only fault is a parameter's type, and resolves
/// each symbol call whose symbol is sound. \p Errors are where the errors were.
void recover(clang::Sema &S, llvm::ArrayRef<clang::SourceLocation> Errors);

} // namespace cusym

#endif
