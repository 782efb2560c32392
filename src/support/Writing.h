// Replacing files, whole or not at all.
#ifndef CUSYM_SUPPORT_WRITING_H
#define CUSYM_SUPPORT_WRITING_H

#include "llvm/ADT/StringRef.h"
#include "llvm/Support/Error.h"

namespace cusym {

/// Makes a write beyond the limit on a file's size fail, where it would end
/// this process or a child.
void surviveFileSizeLimit();

/// Whether the file \p Path must not be replaced, by its mode or its folder's.
bool isReadOnly(llvm::StringRef Path);

/// New content for a file, kept beside it until it takes the file's place in
/// one step. The file keeps its permissions, its group and its ACL, and links
/// to it stay links.
class StagedFile {
public:
  static llvm::Expected<StagedFile> create(llvm::StringRef Path,
                                           llvm::StringRef Content);
  StagedFile(StagedFile &&Other) noexcept
      : Target(std::move(Other.Target)),
        Temporary(std::exchange(Other.Temporary, "")) {}
  ~StagedFile();

  llvm::Error commit();

private:
  StagedFile(std::string Target, std::string Temporary)
      : Target(std::move(Target)), Temporary(std::move(Temporary)) {}

  std::string Target, Temporary;
};

/// Removes the files that were staged in \p Folder by a run that was killed.
void removeAbandonedFiles(llvm::StringRef Folder);

/// Replaces or creates \p Path.
llvm::Error writeFile(llvm::StringRef Path, llvm::StringRef Content);

} // namespace cusym

#endif
