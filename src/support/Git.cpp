#include "support/Git.h"
#include "support/Files.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/FileUtilities.h"
#include "llvm/Support/Path.h"
#include "llvm/Support/Program.h"

using namespace llvm;

namespace cusym {

std::optional<std::string> workTreeOf(StringRef Path) {
  for (; !Path.empty(); Path = sys::path::parent_path(Path))
    if (sys::fs::exists(Path + "/.git"))
      return Path.str();
  return std::nullopt;
}

/// Adds to \p Paths those that git lists when given \p Words.
static Error list(StringRef Top, ArrayRef<StringRef> Words,
                  std::vector<std::string> &Paths) {
  const ErrorOr<std::string> Git = sys::findProgramByName("git");
  if (!Git)
    return failure("git is not on PATH");
  SmallString<128> Out, Err;
  std::error_code EC = sys::fs::createTemporaryFile("cusym", "", Out);
  const FileRemover RemoveOut(Out);
  if (!EC)
    EC = sys::fs::createTemporaryFile("cusym", "", Err);
  const FileRemover RemoveErr(Err);
  if (EC)
    return failure("cannot make a temporary file: " + EC.message());
  // A file system monitor is a program that the repository's settings name.
  SmallVector<StringRef, 16> Command{"git", "-C", Top, "-c",
                                     "core.fsmonitor=false"};
  append_range(Command, Words);
  const int Status = sys::ExecuteAndWait(*Git, Command, std::nullopt,
                                         {StringRef(), Out.str(), Err.str()});
  const auto Buffer = MemoryBuffer::getFile(Status == 0 ? Out : Err);
  const StringRef Text = Buffer ? (*Buffer)->getBuffer() : "";
  if (Status != 0 || !Buffer)
    return failure("git failed: " + Text.split('\n').first);
  for (const StringRef Name : split(Text, '\0'))
    if (!Name.empty())
      Paths.push_back(absolutePath(Name.rtrim('/'), Top));
  return Error::success();
}

Expected<std::vector<std::string>> ignoredPaths(StringRef Top) {
  std::vector<std::string> Paths;
  if (Error E = list(Top,
                     {"ls-files", "-z", "--others", "--ignored",
                      "--exclude-standard", "--directory"},
                     Paths))
    return E;
  return Paths;
}

Expected<std::vector<std::string>> changedPaths(StringRef Top, StringRef Ref) {
  std::vector<std::string> Paths;
  if (Error E = list(Top,
                     {"diff", "-z", "--name-only", "--no-renames",
                      "--end-of-options", Ref, "--"},
                     Paths))
    return E;
  if (Error E = list(Top, {"ls-files", "-z", "--others", "--exclude-standard"},
                     Paths))
    return E;
  return Paths;
}

} // namespace cusym
