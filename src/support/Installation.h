// Where cusym's own files are. They are found from where the program is, so an
// installation can be moved.
#ifndef CUSYM_SUPPORT_INSTALLATION_H
#define CUSYM_SUPPORT_INSTALLATION_H

#include "llvm/Support/Error.h"
#include <string>

namespace cusym {

/// The folder that holds bin and share.
std::string installationPrefix();

/// The folder of cusym's own headers, which make clang read CUDA as nvcc does.
std::string dialectFolder();

/// Clang's resource folder, which holds its own headers, such as stddef.h.
std::string resourceFolder();

/// Fails if either folder lacks its headers.
llvm::Error checkInstallation();

} // namespace cusym

#endif
