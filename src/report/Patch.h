// Edits to a file as a unified diff.
#ifndef CUSYM_REPORT_PATCH_H
#define CUSYM_REPORT_PATCH_H

#include "clang/Tooling/Core/Replacement.h"
#include "llvm/Support/raw_ostream.h"

namespace cusym {

/// Prints what \p Edits do to \p Old as a patch of \p Name that git applies.
void printPatch(llvm::StringRef Name, llvm::StringRef Old,
                const clang::tooling::Replacements &Edits,
                llvm::raw_ostream &OS);

} // namespace cusym

#endif
