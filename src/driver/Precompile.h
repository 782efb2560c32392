// Makes preludes, and finds out which would serve a file. These functions run
// clang, so they belong in a child.
#ifndef CUSYM_DRIVER_PRECOMPILE_H
#define CUSYM_DRIVER_PRECOMPILE_H

#include "driver/Inputs.h"
#include "driver/Prelude.h"
#include "project/Job.h"

namespace cusym {

/// The part of \p Command that a prelude depends on: the first one, or else one
/// with leading includes.
std::vector<std::string> preludeCommand(llvm::ArrayRef<std::string> Command,
                                        bool IsFirst);

/// The includes that \p J is likely to begin with, beyond those of \p First.
std::vector<LibraryInclude> leadOf(const Job &J, const Prelude &First,
                                   const Overlay &Changed);

enum class Precompiled {
  Done,
  /// The headers have errors, or variables that the checks must see declared.
  Unsuitable,
  /// Another try may succeed.
  Failed
};

/// Writes \p New's file from its includes and the prelude below it, with the
/// flags of \p J, and fills in its macros and words.
Precompiled precompile(const Job &J, Prelude &New,
                       llvm::IntrusiveRefCntPtr<llvm::vfs::FileSystem> Disk);

} // namespace cusym

#endif
