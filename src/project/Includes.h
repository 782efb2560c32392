// Follows a unit's #include lines through the project's files, and where the
// command does not say where a header is, works out what would find it.
#ifndef CUSYM_PROJECT_INCLUDES_H
#define CUSYM_PROJECT_INCLUDES_H

#include "project/Outline.h"
#include "project/Repository.h"
#include "project/Templates.h"
#include <map>
#include <set>

namespace cusym {

/// With the start of a spelling, makes clang take a header for a library's.
constexpr llvm::StringLiteral LibraryHeaderFlag = "--system-header-prefix=";

/// Where headers are looked for.
struct SearchPath {
  /// The command's folders: those of -iquote, and those of -I.
  std::vector<std::string> Quoted, Angled;
  /// Folders of libraries, whose headers are not followed; the toolkit's first.
  std::vector<std::string> Libraries;
  /// Whether a library that -I finds is followed all the same.
  bool FollowsLibraries = false;
  /// Null where the command is known to be complete.
  const Repository *Own = nullptr;
  /// Whether to look there even for a header that the code can do without.
  bool SeeksOptional = true;
  /// Folders of Own to try first.
  std::vector<std::string> Preferred;
  /// For a cell of a notebook: the cells that are saved as files, by name.
  llvm::StringMap<std::string> Cells;
  /// The headers that the build is known to make from templates.
  llvm::ArrayRef<ConfiguredHeader> Configured;
  /// CMake's variables, for any other template; or null.
  const llvm::StringMap<std::string> *Values = nullptr;
};

/// All that a unit may include, whichever branches its #ifs take.
struct Closure {
  /// By real path, the unit first.
  std::vector<std::string> Files;
  /// The spellings that lead to a library, and those that lead nowhere. An
  /// empty one stands for a name that a macro gives.
  std::set<std::string> FromLibraries, Unresolved;
  /// What the command needs to find the files: flags, and for each path that
  /// clang will try in vain, the file that is meant.
  std::vector<std::string> Flags;
  std::map<std::string, std::string> Redirections;
  /// Text that clang is given for a path: the header that a template gives, or
  /// an #include of the file that is meant.
  std::map<std::string, std::string> Generated;
  /// What was chosen at a guess that a fix could depend on; empty if nothing.
  std::string Doubt;
  /// The macros that the build may or may not define, or gives an unknown
  /// value.
  std::set<std::string> Undecided;
  /// Those, and the others that a build file names and is not seen to give this
  /// unit. No report rests on a size that one of them could change.
  std::set<std::string> Unsettled;
  /// Whether a file includes HIP's runtime, whether it does so in every build,
  /// and whether one calls CUDA's or includes it.
  bool MayUseHip = false, UsesHip = false, MayUseCuda = false;
  bool HasReferences = false;
  /// Whether the text of a file has a device variable or a symbol call.
  bool MayHoldFinding = false;
  /// Whether it has a call that makes, copies or frees the runtime's memory.
  bool UsesDeviceMemory = false;
};

class IncludeGraph {
public:
  /// \p Forced are the files of -include.
  Closure closureOf(llvm::StringRef Unit, llvm::ArrayRef<std::string> Forced,
                    const SearchPath &Path);
  const Outline &outlineOf(llvm::StringRef File) { return Texts.of(File); }
  /// The top folder of the library that holds the file \p Path, or nothing.
  llvm::StringRef libraryAround(llvm::StringRef Path);

private:
  class Walk;
  llvm::StringRef fileAt(llvm::StringRef Folder, llvm::StringRef Spelling);

  Outlines Texts;
  /// Whether each folder that was asked about is the top of a library.
  llvm::StringMap<bool> LibraryTops;
  /// The real path of each path that was tried; empty if it is no file.
  llvm::StringMap<std::string> Tried;
};

} // namespace cusym

#endif
