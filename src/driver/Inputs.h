// Records all that a parse learns from the file system, found or not, so that
// its result can be reused exactly as long as it holds.
#ifndef CUSYM_DRIVER_INPUTS_H
#define CUSYM_DRIVER_INPUTS_H

#include "driver/Relocation.h"
#include "llvm/ADT/StringMap.h"
#include "llvm/Support/VirtualFileSystem.h"
#include <map>

namespace cusym {

/// 32 hexadecimal digits.
std::string digest(llvm::StringRef Bytes);

/// The digest of a source file as clang is shown it.
std::string sourceDigest(llvm::StringRef Text);

struct Input {
  enum Kind : uint32_t { Existence, Content, Listing };
  Kind Is = Existence;
  std::string Path;
  /// What was seen: the kind of file, or a digest and the real path.
  std::string Seen;

  template <class Archive> void visit(Archive &A) { A(Is, Path, Seen); }
};

/// The contents that stand in for files on disk, by real path.
using Overlay = std::map<std::string, std::string>;

class RecordingFileSystem : public llvm::vfs::ProxyFileSystem {
public:
  RecordingFileSystem(llvm::StringRef Directory, const Overlay &Changed);

  llvm::ErrorOr<llvm::vfs::Status> status(const llvm::Twine &Path) override;
  bool exists(const llvm::Twine &Path) override { return bool(status(Path)); }
  llvm::ErrorOr<std::unique_ptr<llvm::vfs::File>>
  openFileForRead(const llvm::Twine &Path) override;
  llvm::vfs::directory_iterator dir_begin(const llvm::Twine &Path,
                                          std::error_code &EC) override;

  std::vector<Input> inputs() const;
  /// Whether a file that is there could not be read. The inputs would not show
  /// when that is mended.
  bool hasFailed() const { return HasFailed; }

private:
  class RecordingFile;
  std::string absolute(const llvm::Twine &Path) const;
  const std::string *changed(llvm::StringRef Path) const;
  void note(std::error_code EC);

  const Overlay &Changed;
  bool HasFailed = false;
  std::map<std::pair<std::string, Input::Kind>, std::string> Seen;
};

/// Tells whether inputs are still as they were, asking the disk once for each.
class InputChecker {
public:
  bool holds(llvm::ArrayRef<Input> Inputs, const Relocation &Moved);

private:
  bool holds(const Input &I);
  bool names(llvm::StringRef File, llvm::StringRef Folder);

  llvm::StringMap<std::string> Current[3];
  llvm::StringMap<bool> Mentions;
};

} // namespace cusym

#endif
