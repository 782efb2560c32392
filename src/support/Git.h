// What cusym asks of git.
#ifndef CUSYM_SUPPORT_GIT_H
#define CUSYM_SUPPORT_GIT_H

#include "llvm/ADT/StringRef.h"
#include "llvm/Support/Error.h"
#include <optional>
#include <string>
#include <vector>

namespace cusym {

/// The top folder of the working tree that holds \p Path, if there is one.
std::optional<std::string> workTreeOf(llvm::StringRef Path);

/// The files and folders under \p Top that git ignores and does not track, as
/// absolute paths.
llvm::Expected<std::vector<std::string>> ignoredPaths(llvm::StringRef Top);

/// The paths under \p Top that git neither tracks nor ignores.
llvm::Expected<std::vector<std::string>> untrackedPaths(llvm::StringRef Top);

/// The tracked paths under \p Top that differ from the commit \p Ref, with
/// those that are gone. A submodule with any change is listed as its folder.
llvm::Expected<std::vector<std::string>> changedPaths(llvm::StringRef Top,
                                                      llvm::StringRef Ref);

/// Those of them in which a line that matches \p Pattern was added or removed.
llvm::Expected<std::vector<std::string>>
changedPaths(llvm::StringRef Top, llvm::StringRef Ref, llvm::StringRef Pattern);

} // namespace cusym

#endif
