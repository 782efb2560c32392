// Reads what a build folder says about how files are compiled.
#ifndef CUSYM_COMPILE_DATABASE_H
#define CUSYM_COMPILE_DATABASE_H

#include "llvm/ADT/StringRef.h"
#include "llvm/Support/Error.h"
#include <optional>
#include <string>
#include <vector>

namespace cusym {

struct Entry {
  std::string Directory;
  /// Absolute.
  std::string File;
  std::vector<std::string> Words;
};

/// The compile_commands.json in \p Root or one of its usual build folders.
std::optional<std::string> findDatabase(llvm::StringRef Root);

llvm::Expected<std::vector<Entry>> readDatabase(llvm::StringRef Path);

/// The commands of CMake's FindCUDA module, which exports none but leaves a
/// script for each file under \p BuildDirectory.
std::vector<Entry> readFindCudaScripts(llvm::StringRef BuildDirectory);

/// A Makefile or the like in \p Folder that asks for relocatable device code.
std::optional<std::string> findSeparateCompilation(llvm::StringRef Folder);

/// The .cu files under \p Folder, outside hidden folders and CMake's own.
std::vector<std::string> findCudaFiles(llvm::StringRef Folder);

} // namespace cusym

#endif
