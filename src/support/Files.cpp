#include "support/Files.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/Path.h"

using namespace llvm;

namespace cusym {

std::string absolutePath(StringRef Path, StringRef Directory) {
  SmallString<256> Result(sys::path::is_absolute(Path) ? "" : Directory);
  sys::path::append(Result, Path);
  if (sys::fs::make_absolute(Result))
    return Path.str();
  sys::path::remove_dots(Result);
  return Result.str().str();
}

std::string realPath(StringRef Path, StringRef Directory) {
  SmallString<256> Absolute(absolutePath(Path, Directory)), Real;
  if (!sys::fs::real_path(Absolute, Real))
    return Real.str().str();
  sys::path::remove_dots(Absolute, /*remove_dot_dot=*/true);
  return Absolute.str().str();
}

std::vector<std::string> subfolders(StringRef Folder) {
  std::vector<std::string> Found;
  std::error_code EC;
  for (sys::fs::directory_iterator It(Folder, EC), End; It != End && !EC;
       It.increment(EC))
    if (sys::fs::is_directory(It->path()))
      Found.push_back(It->path());
  sort(Found);
  return Found;
}

UnreadFolders walk(StringRef Folder, function_ref<bool(StringRef)> Enters,
                   function_ref<void(const sys::fs::directory_entry &)> Visit) {
  UnreadFolders Unread;
  for (std::vector<std::string> Left{Folder.str()}; !Left.empty();) {
    const std::string Next = std::move(Left.back());
    Left.pop_back();
    std::error_code EC;
    for (sys::fs::directory_iterator It(Next, EC, false), End; It != End && !EC;
         It.increment(EC))
      if (It->type() != sys::fs::file_type::directory_file)
        Visit(*It);
      else if (Enters(It->path()))
        Left.push_back(It->path());
    if (EC)
      Unread[Next] = EC;
  }
  return Unread;
}

bool isInside(StringRef Path, StringRef Directory) {
  return Path.consume_front(Directory.rtrim('/')) &&
         (Path.empty() || Path.front() == '/');
}

std::string relativePath(StringRef Path, StringRef Directory) {
  std::string Up;
  for (; !isInside(Path, Directory);
       Directory = sys::path::parent_path(Directory))
    Up += "../";
  const std::string Result =
      Up + Path.substr(Directory.rtrim('/').size()).ltrim('/').str();
  return Result.empty() ? "." : Result;
}

Expected<std::string> readText(StringRef Path, uint64_t Limit,
                               vfs::FileSystem &FS) {
  const ErrorOr<vfs::Status> Status = FS.status(Path);
  if (!Status)
    return failure("cannot read " + Path + ": " + Status.getError().message());
  if (!Status->isRegularFile())
    return failure(Path + " is not a regular file");
  if (Status->getSize() > Limit)
    return failure(Path + " is larger than the limit of " +
                   Twine(Limit / Mebibyte) + " MiB");
  const auto Buffer = FS.getBufferForFile(Path, -1, true, /*IsVolatile=*/true);
  if (!Buffer)
    return failure("cannot read " + Path + ": " + Buffer.getError().message());
  const StringRef Text = (*Buffer)->getBuffer();
  if (Text.starts_with("\xff\xfe") || Text.starts_with("\xfe\xff") ||
      Text.take_front(4).contains('\0'))
    return failure(Path +
                   " is in UTF-16 or UTF-32, or is not text; save it as UTF-8");
  return Text.str();
}

StringRef withoutMark(StringRef Text) {
  Text.consume_front("\xef\xbb\xbf");
  return Text;
}

/// Deep nesting would exhaust the stack of the parser.
static Error checkNesting(StringRef Json, StringRef Path) {
  constexpr int Limit = 64;
  int Depth = 0;
  bool InString = false;
  for (size_t I = 0; I < Json.size(); ++I) {
    const char C = Json[I];
    I += InString && C == '\\';
    InString ^= C == '"';
    if (!InString)
      Depth += (C == '[' || C == '{') - (C == ']' || C == '}');
    if (Depth > Limit)
      return failure(Path + " is nested deeper than the limit of " +
                     Twine(Limit));
  }
  return Error::success();
}

Expected<json::Value> readJson(StringRef Path, uint64_t Limit) {
  Expected<std::string> Text = readText(Path, Limit);
  if (!Text)
    return Text.takeError();
  if (Error E = checkNesting(*Text, Path))
    return E;
  Expected<json::Value> Root = json::parse(withoutMark(*Text));
  if (!Root)
    return failure(Path + " is not valid JSON: " + toString(Root.takeError()));
  return Root;
}

} // namespace cusym
