// Makes the summary of a parsed file.
#ifndef CUSYM_SUMMARY_EXTRACT_H
#define CUSYM_SUMMARY_EXTRACT_H

#include "cusym/facts/Facts.h"
#include "summary/Summary.h"

namespace cusym {

/// \p Errors are the places of its errors, as far as they are known.
FileSummary summarise(const Facts &F, bool HasErrors,
                      llvm::ArrayRef<clang::SourceLocation> Errors);

/// Has \p HazardOf say, of each function of another file that \p Summary names,
/// why it must make no blocking call to the runtime.
void addHazards(
    FileSummary &Summary, const Facts &F,
    llvm::function_ref<llvm::StringRef(const clang::FunctionDecl &)> HazardOf);

} // namespace cusym

#endif
