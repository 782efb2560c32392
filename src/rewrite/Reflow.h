// Lays out the lines that a fix has changed.
#ifndef CUSYM_REWRITE_REFLOW_H
#define CUSYM_REWRITE_REFLOW_H

#include "clang/Basic/LangOptions.h"
#include "llvm/ADT/StringRef.h"
#include <string>

namespace cusym {

struct LineStyle {
  const clang::LangOptions &Language;
  /// One level of indentation, and a line's end.
  std::string Step, Newline;
  size_t Width;
};

/// \p New, which replaces the whole lines \p Old. A line that has gained
/// statements is opened out, and one that is too long is wrapped. Only white
/// space changes, and only in lines that are not in \p Old.
std::string reflow(llvm::StringRef Old, llvm::StringRef New,
                   const LineStyle &Style);

} // namespace cusym

#endif
