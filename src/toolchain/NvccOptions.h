// The table of nvcc's options.
#ifndef CUSYM_TOOLCHAIN_NVCCOPTIONS_H
#define CUSYM_TOOLCHAIN_NVCCOPTIONS_H

#include "llvm/ADT/ArrayRef.h"
#include "llvm/ADT/StringRef.h"

namespace cusym {

struct NvccOption {
  enum Action {
    /// It has no bearing on parsing.
    Ignore,
    /// Each item of its list goes to clang after Clang.
    Forward,
    /// Its value goes to clang joined to Clang.
    Join,
    /// It stands for Clang.
    Imply,
    HostFlags,
    OptionsFile,
    Language,
    Architecture,
    Relocatable,
    DefaultStream,
  };

  /// Without their dashes.
  llvm::StringLiteral Long, Short;
  bool TakesValue;
  Action Does = Ignore;
  llvm::StringLiteral Clang = "";
};

llvm::ArrayRef<NvccOption> nvccOptions();

} // namespace cusym

#endif
