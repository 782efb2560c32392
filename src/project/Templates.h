// Headers that a build makes from a template, as config.h from config.h.in.
#ifndef CUSYM_PROJECT_TEMPLATES_H
#define CUSYM_PROJECT_TEMPLATES_H

#include "llvm/ADT/StringMap.h"
#include <string>

namespace cusym {

constexpr llvm::StringLiteral TemplateSuffixes[] = {".cmake.in", ".in",
                                                    ".cmake"};

/// The path of the header that \p Path is a template for; empty if it is none.
llvm::StringRef productOf(llvm::StringRef Path);

/// Whether CMake takes \p Value for true.
bool isOn(llvm::StringRef Value);

/// The header that \p Template gives with \p Values. An option that they lack
/// is off, and any other value that they lack becomes a variable, of which
/// nothing is known.
std::string instantiate(llvm::StringRef Template,
                        const llvm::StringMap<std::string> &Values);

} // namespace cusym

#endif
