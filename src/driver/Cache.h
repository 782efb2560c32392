// A folder of results and precompiled headers. Nothing here can fail: an entry
// that cannot be read or written is simply made again.
#ifndef CUSYM_DRIVER_CACHE_H
#define CUSYM_DRIVER_CACHE_H

#include "support/ScratchFolder.h"
#include "llvm/ADT/StringRef.h"
#include <optional>
#include <string>

namespace cusym {

class Cache {
public:
  /// The user's cache or, if that is not wanted or cannot be written, a folder
  /// that lasts for this run.
  explicit Cache(bool IsWanted);

  bool isPersistent() const { return !Scratch; }
  /// A name for what this build of cusym makes from \p Description.
  std::string key(llvm::StringRef Description) const;
  std::string pathOf(llvm::StringRef Name) const;

  std::optional<std::string> load(llvm::StringRef Name) const;
  void store(llvm::StringRef Name, llvm::StringRef Bytes) const;
  /// Marks a file in the cache as just used.
  void touch(llvm::StringRef Name) const;
  /// Removes the entries used longest ago until the rest fit the limit.
  void prune() const;

private:
  std::string Folder, Build;
  std::optional<ScratchFolder> Scratch;
};

} // namespace cusym

#endif
