// Headers that a build makes from a template, as config.h from config.h.in.
#ifndef CUSYM_PROJECT_TEMPLATES_H
#define CUSYM_PROJECT_TEMPLATES_H

#include "llvm/ADT/StringRef.h"
#include <string>

namespace cusym {

constexpr llvm::StringLiteral TemplateSuffixes[] = {".cmake.in", ".in",
                                                    ".cmake"};

/// The path of the header that \p Path is a template for; empty if it is none.
llvm::StringRef productOf(llvm::StringRef Path);

/// The header that \p Template gives with every option off. Each value that the
/// build would fill in becomes a variable, of which nothing is known.
std::string instantiate(llvm::StringRef Template);

} // namespace cusym

#endif
