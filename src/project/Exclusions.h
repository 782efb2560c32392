// Tells the user's own code from what is neither checked nor fixed.
#ifndef CUSYM_PROJECT_EXCLUSIONS_H
#define CUSYM_PROJECT_EXCLUSIONS_H

#include "llvm/ADT/StringMap.h"
#include "llvm/ADT/StringSet.h"
#include "llvm/Support/GlobPattern.h"
#include <deque>
#include <string>
#include <vector>

namespace cusym {

/// Whether \p Folder is the top of a Python or conda environment.
bool isEnvironment(llvm::StringRef Folder);

class Exclusions {
public:
  /// Leaves out what \p Glob matches under \p Folder, as .gitignore would.
  llvm::Error exclude(llvm::StringRef Glob, llvm::StringRef Folder);
  /// Leaves out what git ignores in the working tree \p Top.
  llvm::Error followGit(llvm::StringRef Top);
  /// Lifts all that would leave out \p Path itself, for all that is in it.
  void name(llvm::StringRef Path);
  /// Leaves out what the build in \p Folder downloads, and if it \p
  /// KeepsGenerated keeps the sources that it makes there, ignored or not.
  void followBuild(llvm::StringRef Folder, bool KeepsGenerated);

  /// Whether \p Path is neither in a working tree that is followed, nor named.
  bool isOutside(llvm::StringRef Path) const;
  /// Whether the project's build may have made \p Path, of which git then knows
  /// no change.
  bool mayBeGenerated(llvm::StringRef Path) const;
  /// Why the file \p Path is left out; empty if it is not.
  llvm::StringRef reasonFor(llvm::StringRef Path) const;
  /// The same for a file that was come to as \p Spelt, perhaps through links.
  llvm::StringRef reasonFor(llvm::StringRef Real, llvm::StringRef Spelt) const;

private:
  struct Rule {
    std::string Folder;
    /// One for each part of a path; none stands for "**".
    std::vector<std::optional<llvm::GlobPattern>> Parts;
  };

  llvm::StringRef ownReason(llvm::StringRef Path) const;

  /// The patterns refer to these.
  std::deque<std::string> Globs;
  std::vector<Rule> Rules;
  llvm::StringSet<> Ignored, Trees, Downloads;
  std::vector<std::string> Named;
  std::string Build;
  mutable llvm::StringMap<llvm::StringRef> Known;
};

} // namespace cusym

#endif
