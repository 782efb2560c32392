// Makes preludes. That runs clang, so it belongs in a child.
#ifndef CUSYM_DRIVER_PRECOMPILE_H
#define CUSYM_DRIVER_PRECOMPILE_H

#include "driver/Inputs.h"
#include "driver/Prelude.h"
#include "project/Job.h"

namespace cusym {

/// The part of \p Command that a prelude depends on: the first one, or else one
/// with further headers.
std::vector<std::string> preludeCommand(llvm::ArrayRef<std::string> Command,
                                        bool IsFirst);

enum class Precompiled {
  Done,
  /// The headers have errors, or variables that the checks must see declared.
  Unsuitable,
  /// Another try may succeed.
  Failed
};

/// Writes \p New's file from its includes and the prelude below it, with the
/// flags of \p J, and fills in its headers and words.
Precompiled precompile(const Job &J, Prelude &New,
                       llvm::IntrusiveRefCntPtr<llvm::vfs::FileSystem> Disk);

} // namespace cusym

#endif
