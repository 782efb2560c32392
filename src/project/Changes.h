// Which files a change can give a finding to. A file is taken to be affected
// unless it is seen not to be.
#ifndef CUSYM_PROJECT_CHANGES_H
#define CUSYM_PROJECT_CHANGES_H

#include "project/Project.h"

namespace cusym {

struct ChangedPath {
  /// Absolute. It may be a folder, and may be gone.
  std::string Path;
  /// Whether git does not know it, as with the output of an earlier command.
  bool IsUntracked = false;
};

class Changes {
public:
  /// \p Jobs are all that \p Sources has made for the run.
  Changes(llvm::ArrayRef<ChangedPath> Paths, const Project &Sources,
          llvm::ArrayRef<Job> Jobs);

  /// Whether \p J may read one of the paths, or be configured by one.
  bool affect(const Job &J) const;
  /// Whether only a parse can tell, because a macro names one of its headers.
  bool mayBeIncludedBy(const Job &J) const {
    return HasCode && J.Reads.Unresolved.count("");
  }
  /// Whether the code of some file may have changed, and so what that file does
  /// with the variables of the others.
  bool touchCode() const { return HasCode; }
  bool include(llvm::StringRef RealPath) const;

private:
  /// The real paths, and the names of the files in lower case.
  llvm::StringSet<> Changed, Names;
  /// The names of the headers that are gone, or whose templates changed.
  llvm::StringSet<> Replaced;
  /// The generated files that some unit includes, if they may have been made
  /// from a changed file.
  llvm::StringSet<> Regenerated;
  /// Folders in which every file counts as changed, and those in which every
  /// unit may have other flags or settings.
  std::vector<std::string> Folders, Configured;
  /// Whether headers of unknown names may be gone, with a folder.
  bool MayLoseHeaders = false;
  bool HasCode = false;
};

} // namespace cusym

#endif
