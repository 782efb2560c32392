// Reads the keys of a .clang-tidy file that concern cusym. LLVM's own reader
// refuses a whole file for a key that only another release knows.
#ifndef CUSYM_ENGINE_TIDYFILE_H
#define CUSYM_ENGINE_TIDYFILE_H

#include "clang-tidy/ClangTidyOptions.h"
#include "llvm/Support/Error.h"

namespace cusym {

llvm::Expected<clang::tidy::ClangTidyOptions>
readTidyFile(llvm::MemoryBufferRef Text);

} // namespace cusym

#endif
