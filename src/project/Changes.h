// Which files a change can give a finding to.
#ifndef CUSYM_PROJECT_CHANGES_H
#define CUSYM_PROJECT_CHANGES_H

#include "project/Job.h"
#include "llvm/ADT/StringSet.h"

namespace cusym {

class Changes {
public:
  /// \p Paths are absolute, and may be gone.
  explicit Changes(llvm::ArrayRef<std::string> Paths);

  /// Whether \p J may read one of the paths, or be configured by one.
  bool affect(const Job &J) const;
  /// Whether only a parse can tell, because a macro names one of its headers.
  bool mayAffect(const Job &J) const {
    return HasSource && J.Reads.Unresolved.count("");
  }
  bool include(llvm::StringRef RealPath) const {
    return Changed.contains(RealPath);
  }

private:
  /// The real paths, and the names of the files in lower case.
  llvm::StringSet<> Changed, Names;
  /// The names of the headers whose templates changed.
  llvm::StringSet<> Products;
  /// Folders in which every file is affected.
  std::vector<std::string> Folders;
  bool HasBuildFile = false, HasSource = false;
};

} // namespace cusym

#endif
