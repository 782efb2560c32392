// Facts about each file's copy of a variable, to be compared across files.
#ifndef CUSYM_FACTS_FILECOPIES_H
#define CUSYM_FACTS_FILECOPIES_H

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

namespace clang {
class FunctionDecl;
class VarDecl;
} // namespace clang

namespace cusym {
class Facts;

/// What one translation unit does with its own copy of a variable.
struct FileCopy {
  std::string Identity;
  /// The real path of the file that declares it.
  std::string DeclaredIn;
  /// Whether relocatable device code would make all files share it.
  bool IsLinked = false;
  bool HasInitialiser = false;
  bool KernelsUse = false;
  bool KernelsWrite = false;
  /// These two include anything that host code may do through an address.
  bool HostSets = false;
  bool HostGets = false;
  /// The functions with its uploads, if the linker keeps one body of each for
  /// all files.
  std::vector<std::string> MergedSetters;
};

/// Nothing for a variable of which the whole program has one copy. Two files
/// that both define a header's variable can be linked only if each has its own.
std::optional<FileCopy> fileCopyOf(const clang::VarDecl &Var, const Facts &F);

/// What the copies in other files must show for a report to hold.
enum class Proviso : uint32_t {
  None,
  UploadIsMissed,
  DownloadIsMissed,
  UploadIsMerged
};

/// Whether each file has a body of \p Function, of which the linker keeps one.
bool isMerged(const clang::FunctionDecl *Function);

/// Whether the kernels of both files wait for one function's upload, which can
/// reach only one of their copies.
bool sharesUpload(const FileCopy &Own, const FileCopy &Other);

/// Whether the kernels of \p Other lack what the host uploads to \p Own.
inline bool missesUpload(const FileCopy &Own, const FileCopy &Other) {
  // If kernels here use the upload, the others may well want the initialiser.
  return Other.KernelsUse && !Other.HostSets && !Other.KernelsWrite &&
         !(Own.KernelsUse && Other.HasInitialiser);
}

/// Whether the host downloads \p Own while the results are in \p Other.
inline bool missesDownload(const FileCopy &Own, const FileCopy &Other) {
  return Other.KernelsWrite && !Other.HostGets && !Own.KernelsUse;
}

} // namespace cusym

#endif
