// What a repository's build files plainly state about how a file is compiled.
// They are only read: whatever would take running them stays unknown.
#ifndef CUSYM_PROJECT_BUILDFILES_H
#define CUSYM_PROJECT_BUILDFILES_H

#include "project/Repository.h"
#include "llvm/ADT/StringSet.h"

namespace cusym {

/// Some flags that one build file gives.
struct Statement {
  /// The build file, and what paths are relative to.
  std::string Origin, Directory;
  /// In nvcc's spelling.
  std::vector<std::string> Words;
  /// The names of the sources that it is for; for all if there are none.
  std::vector<std::string> Sources;
  /// Folders to look in for a header that is not found otherwise.
  std::vector<std::string> Hints = {};
  /// The include folders that a CMake target hands on to those that link it.
  std::vector<std::string> Exports = {};
  /// CMake's variables.
  llvm::StringMap<std::string> Values = {};
};

/// Marks the place of a value that only running the build would give.
constexpr char UnknownValue = '\1';

/// Each gives the statements of the file \p Path, whose content is \p Text.
/// \p Included gets the real paths of the files that a Makefile includes.
std::vector<Statement> readMakefile(llvm::StringRef Path, llvm::StringRef Text,
                                    llvm::StringSet<> &Included);
std::vector<Statement> readShellScript(llvm::StringRef Path,
                                       llvm::StringRef Text);
std::vector<Statement>
readCMakeLists(llvm::StringRef Path, llvm::StringRef Text, llvm::StringRef Top);

/// The folder whose sources the build file \p Path may give flags to, if it is
/// a build file.
std::optional<llvm::StringRef> reachOfBuildFile(llvm::StringRef Path);

class BuildFiles {
public:
  explicit BuildFiles(const Repository &Files) : Files(Files) {}

  /// The statements that hold for \p Source, the outermost first.
  std::vector<const Statement *> about(llvm::StringRef Source);

  /// The Exports of all CMake files. Who links what is not worked out.
  const std::vector<std::string> &exportedFolders();

  /// The real paths of the files that those read so far include or link to.
  const llvm::StringSet<> &included() const { return Included; }

private:
  const std::vector<Statement> &statementsOf(llvm::StringRef Path);

  const Repository &Files;
  /// The build files of each folder, and Visual Studio's, which may be
  /// anywhere.
  llvm::StringMap<std::vector<llvm::StringRef>> ByFolder;
  std::vector<llvm::StringRef> Projects;
  std::optional<std::vector<std::string>> Exported;
  bool IsIndexed = false;
  llvm::StringSet<> Included;
  llvm::StringMap<std::vector<Statement>> Known;
};

} // namespace cusym

#endif
