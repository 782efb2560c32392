// The files of a checkout, for when no database says where they are.
#ifndef CUSYM_PROJECT_REPOSITORY_H
#define CUSYM_PROJECT_REPOSITORY_H

#include "support/Files.h"
#include "llvm/ADT/ArrayRef.h"
#include "llvm/ADT/StringMap.h"
#include <string>
#include <vector>

namespace cusym {

bool isHipSource(llvm::StringRef Path);
/// A HIP source counts as one, and so does the cell of a notebook.
bool isCudaSource(llvm::StringRef Path);
bool isCSource(llvm::StringRef Path);
bool isCxxSource(llvm::StringRef Path);
bool isHeader(llvm::StringRef Path);
/// Whether \p Path is any of those.
bool isSourceOrHeader(llvm::StringRef Path);

/// \p Path with slashes for its backslashes.
std::string withSlashes(llvm::StringRef Path);

struct Listing {
  /// In sorted order.
  std::vector<std::string> Files;
  /// The links to folders elsewhere, which are not followed.
  std::vector<std::string> Links;
  /// The hidden folders, which are not entered.
  std::vector<std::string> Hidden;
  UnreadFolders Unread;
};

/// What is under \p Folder, outside hidden folders, CMake's own and virtual
/// environments.
Listing listFiles(llvm::StringRef Folder);

class Repository {
public:
  explicit Repository(llvm::StringRef Top);

  const std::string &top() const { return Top; }
  const std::vector<std::string> &files() const { return Files; }

  struct Match {
    /// Empty if there is none.
    std::string File;
    /// Another that may be meant, and has other contents; or empty.
    std::string Rival;
  };

  /// The file that \p Includer, as part of \p Unit, most likely means by
  /// \p Spelling. Backslashes, letter case and the
  /// start of an absolute path do not count. A file in one of \p Preferred
  /// wins, and then the nearest. A relative one of those is only the end of
  /// a folder's path.
  Match locate(llvm::StringRef Spelling, llvm::StringRef Includer,
               llvm::StringRef Unit,
               llvm::ArrayRef<std::string> Preferred = {}) const;

private:
  /// A file that a spelling may mean. The smallest rank is the likeliest.
  struct Candidate {
    /// How many of the spelling's folders it lacks, the position of its folder
    /// among the preferred, and whether its name has other capitals.
    std::tuple<size_t, size_t, bool> Rank;
    llvm::StringRef File;
  };

  llvm::ArrayRef<Candidate>
  candidatesFor(llvm::StringRef Wanted, bool IsAbsolute,
                llvm::ArrayRef<std::string> Preferred) const;
  uint64_t hashOf(llvm::StringRef File) const;

  std::string Top;
  std::vector<std::string> Files;
  /// By the file's name, and by its path, in lower case.
  llvm::StringMap<std::vector<llvm::StringRef>> ByName, ByPath;
  mutable llvm::StringMap<std::vector<Candidate>> Candidates;
  mutable llvm::StringMap<uint64_t> Hashes;
};

} // namespace cusym

#endif
