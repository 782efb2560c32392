// Reads what a build folder says about how files are compiled.
#ifndef CUSYM_PROJECT_DATABASE_H
#define CUSYM_PROJECT_DATABASE_H

#include "llvm/ADT/StringRef.h"
#include "llvm/Support/Error.h"
#include <string>
#include <vector>

namespace cusym {

struct Entry {
  std::string Directory;
  /// Absolute.
  std::string File;
  std::vector<std::string> Words;
};

/// Those of \p Root and its usual build folders that have a
/// compile_commands.json or are CMake's, the likeliest first.
std::vector<std::string> findBuilds(llvm::StringRef Root);

llvm::Expected<std::vector<Entry>> readDatabase(llvm::StringRef Path);

/// The commands of CMake's FindCUDA module, which exports none but leaves a
/// script for each file under \p BuildDirectory.
std::vector<Entry> readFindCudaScripts(llvm::StringRef BuildDirectory);

} // namespace cusym

#endif
