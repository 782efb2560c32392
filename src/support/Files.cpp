#include "support/Files.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/Path.h"

using namespace llvm;

namespace cusym {

/// The absolute \p Path with the links of its longest existing start resolved.
static std::string resolved(StringRef Path) {
  SmallString<256> Real;
  StringRef Start = Path;
  while (!Start.empty() && sys::fs::real_path(Start, Real))
    Start = sys::path::parent_path(Start);
  sys::path::append(Real, Path.substr(Start.size()));
  sys::path::remove_dots(Real, /*remove_dot_dot=*/true);
  return Real.str().str();
}

std::string absolutePath(StringRef Path, StringRef Directory) {
  SmallString<256> Result(sys::path::is_absolute(Path) ? "" : Directory);
  sys::path::append(Result, Path);
  if (sys::fs::make_absolute(Result))
    return Path.str();
  sys::path::remove_dots(Result);
  // After a link, ".." is the folder above the link's target.
  const size_t Up = (Result + "/").str().rfind("/../");
  if (Up == std::string::npos)
    return Result.str().str();
  SmallString<256> Plain(resolved(Result.substr(0, Up + 3)));
  if (const StringRef Rest = Result.substr(Up + 3); !Rest.empty())
    sys::path::append(Plain, Rest);
  return Plain.str().str();
}

std::string realPath(StringRef Path, StringRef Directory) {
  return resolved(absolutePath(Path, Directory));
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

StringRef ownFolder(StringRef Path) {
  return sys::fs::is_directory(Path) ? Path : sys::path::parent_path(Path);
}

std::string textOf(StringRef Path, uint64_t Limit) {
  return expectedToOptional(readText(Path, Limit)).value_or("");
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

Expected<json::Value> parseJson(StringRef Text, StringRef Path) {
  if (Error E = checkNesting(Text, Path))
    return E;
  Expected<json::Value> Root = json::parse(withoutMark(Text));
  if (!Root)
    return failure(Path + " is not valid JSON: " + toString(Root.takeError()));
  return Root;
}

Expected<json::Value> readJson(StringRef Path, uint64_t Limit) {
  Expected<std::string> Text = readText(Path, Limit);
  return Text ? parseJson(*Text, Path) : Text.takeError();
}

} // namespace cusym
