#include "support/Git.h"
#include "support/Files.h"
#include "support/ScratchFolder.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FileSystem.h"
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

/// The paths that git lists when given \p Words, made absolute.
static Expected<std::vector<std::string>> list(StringRef Top,
                                               ArrayRef<StringRef> Words) {
  const ErrorOr<std::string> Git = sys::findProgramByName("git");
  if (!Git)
    return failure("git is not on PATH");
  const ScratchFolder Scratch;
  if (Scratch.path().empty())
    return failure("cannot make a temporary folder");
  const std::string Out = Scratch.path() + "/out",
                    Err = Scratch.path() + "/err";
  // A file system monitor is a program that the repository's settings name.
  SmallVector<StringRef, 16> Command{"git", "-C", Top, "-c",
                                     "core.fsmonitor=false"};
  append_range(Command, Words);
  const int Status =
      sys::ExecuteAndWait(*Git, Command, std::nullopt, {StringRef(), Out, Err});
  const auto Buffer = MemoryBuffer::getFile(Status == 0 ? Out : Err);
  const StringRef Text = Buffer ? (*Buffer)->getBuffer() : "";
  if (Status != 0 || !Buffer)
    return failure("git failed: " + Text.split('\n').first);
  std::vector<std::string> Paths;
  for (const StringRef Name : split(Text, '\0'))
    if (!Name.empty())
      Paths.push_back(absolutePath(Name.rtrim('/'), Top));
  return Paths;
}

Expected<std::vector<std::string>> ignoredPaths(StringRef Top) {
  return list(Top, {"ls-files", "-z", "--others", "--ignored",
                    "--exclude-standard", "--directory"});
}

Expected<std::vector<std::string>> untrackedPaths(StringRef Top) {
  return list(Top, {"ls-files", "-z", "--others", "--exclude-standard"});
}

Expected<std::vector<std::string>> changedPaths(StringRef Top, StringRef Ref) {
  return list(Top, {"diff", "-z", "--name-only", "--no-renames",
                    "--ignore-submodules=none", "--end-of-options", Ref, "--"});
}

Expected<std::vector<std::string>> changedPaths(StringRef Top, StringRef Ref,
                                                StringRef Pattern) {
  return list(Top,
              {"diff", "-z", "--name-only", "--no-renames", "--no-textconv",
               "-G", Pattern, "--end-of-options", Ref, "--"});
}

} // namespace cusym
