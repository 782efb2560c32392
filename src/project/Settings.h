// The project's own settings, from .cusym.yaml.
#ifndef CUSYM_PROJECT_SETTINGS_H
#define CUSYM_PROJECT_SETTINGS_H

#include "llvm/ADT/StringRef.h"
#include "llvm/Support/Error.h"
#include <string>
#include <vector>

namespace cusym {

struct Settings {
  /// The folder of the file; empty if there is none.
  std::string Folder;
  std::vector<std::string> Exclude, Flags;
  /// Absolute, or empty.
  std::string BuildDir, Baseline;

  /// Reads the file in \p Folder, or the nearest above it in the repository.
  static llvm::Expected<Settings> find(llvm::StringRef Folder);
};

} // namespace cusym

#endif
