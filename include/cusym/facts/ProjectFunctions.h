// What a project says about functions whose bodies cannot be seen.
#ifndef CUSYM_FACTS_PROJECTFUNCTIONS_H
#define CUSYM_FACTS_PROJECTFUNCTIONS_H

#include "clang/AST/Decl.h"
#include "llvm/Support/GlobPattern.h"

namespace cusym {

struct ProjectFunctions {
  /// One entry of an option.
  struct Pattern {
    /// As the user wrote it, after the option's name and a colon.
    std::string Source;
    /// Of qualified names.
    llvm::GlobPattern Names;
    /// Which parameter is the symbol.
    unsigned Position = 0;
    mutable bool HasMatched = false;
  };
  std::vector<Pattern> SymbolWrappers, DevicePointerFunctions;

  /// The symbol parameter of \p Function, or -1.
  int symbolParameter(const clang::FunctionDecl &Function) const;
  bool takesDevicePointers(const clang::FunctionDecl &Function) const;
};

} // namespace cusym

#endif
