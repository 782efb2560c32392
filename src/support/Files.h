// Paths, and reading whole files, with errors that name the file and cause.
#ifndef CUSYM_SUPPORT_FILES_H
#define CUSYM_SUPPORT_FILES_H

#include "support/Substitutes.h"
#include "llvm/ADT/StringRef.h"
#include "llvm/Support/Error.h"
#include "llvm/Support/JSON.h"
#include <map>

namespace cusym {

constexpr uint64_t Mebibyte = uint64_t{1} << 20;

inline llvm::Error failure(const llvm::Twine &Message) {
  return llvm::createStringError(llvm::inconvertibleErrorCode(), Message);
}

/// \p Path made absolute against \p Directory, or the working directory if that
/// is empty. It has no "." and no "..", which is followed as the system would.
std::string absolutePath(llvm::StringRef Path, llvm::StringRef Directory = "");

/// The form in which paths are compared: absolutePath() with symbolic links
/// resolved, as far as the path exists.
std::string realPath(llvm::StringRef Path, llvm::StringRef Directory = "");

/// \p Path as seen from \p Directory; both are absolute.
std::string relativePath(llvm::StringRef Path, llvm::StringRef Directory);

bool isInside(llvm::StringRef Path, llvm::StringRef Directory);

/// The folders directly in \p Folder, in sorted order.
std::vector<std::string> subfolders(llvm::StringRef Folder);

/// Folders that cannot be listed, each with the reason.
using UnreadFolders = std::map<std::string, std::error_code>;

/// Calls \p Visit with each file under \p Folder, entering folders that pass
/// \p Enters. Links to folders are not followed, so there are no cycles.
UnreadFolders
walk(llvm::StringRef Folder, llvm::function_ref<bool(llvm::StringRef)> Enters,
     llvm::function_ref<void(const llvm::sys::fs::directory_entry &)> Visit);

/// The bytes of a regular file of at most \p Limit bytes that is not UTF-16.
llvm::Expected<std::string> readText(llvm::StringRef Path, uint64_t Limit,
                                     llvm::vfs::FileSystem &FS = sourceFiles());

/// \p Path if it is a folder, and else the folder that holds it.
llvm::StringRef ownFolder(llvm::StringRef Path);

/// As readText(), but empty for a file that cannot be read.
std::string textOf(llvm::StringRef Path, uint64_t Limit = 64 * Mebibyte);

/// \p Text without a UTF-8 byte-order mark.
llvm::StringRef withoutMark(llvm::StringRef Text);

/// The JSON in \p Text, which is that of the file \p Path.
llvm::Expected<llvm::json::Value> parseJson(llvm::StringRef Text,
                                            llvm::StringRef Path);

/// The JSON in a file of at most \p Limit bytes.
llvm::Expected<llvm::json::Value> readJson(llvm::StringRef Path,
                                           uint64_t Limit);

} // namespace cusym

#endif
