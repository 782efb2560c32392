#include "support/Writing.h"
#include "support/Files.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/Path.h"
#include "llvm/Support/Regex.h"
#include "llvm/Support/Signals.h"
#include <csignal>
#include <linux/limits.h>
#include <sys/stat.h>
#include <sys/xattr.h>
#include <unistd.h>

using namespace llvm;

namespace cusym {

void surviveFileSizeLimit() {
  // To ignore it would not do, since LLVM installs a handler of its own.
  sigset_t Signal;
  sigemptyset(&Signal);
  sigaddset(&Signal, SIGXFSZ);
  sigprocmask(SIG_BLOCK, &Signal, nullptr);
}

bool isReadOnly(StringRef Path) {
  const std::string Folder = sys::path::parent_path(realPath(Path)).str();
  sys::fs::file_status File, Home;
  if (sys::fs::status(Path, File) || sys::fs::status(Folder, Home))
    return true;
  // In a sticky folder, such as /tmp, only an owner may replace a file.
  const bool IsGuarded =
      (Home.permissions() & sys::fs::sticky_bit) &&
      !is_contained<uid_t>({0, File.getUser(), Home.getUser()}, geteuid());
  // Root may write to anything, but the mode still says what the owner wants.
  return IsGuarded || !(File.permissions() & sys::fs::all_write) ||
         !sys::fs::can_write(Path) || !sys::fs::can_write(Folder);
}

/// Gives the open file \p To the extended attributes of \p From. Only the ACL
/// is a must, as the others may need privileges.
static bool copyAttributes(const std::string &From, int To) {
  const char *Acl = "system.posix_acl_access";
  // A new file starts with its folder's default ACL.
  fremovexattr(To, Acl);
  std::vector<char> Names(XATTR_LIST_MAX), Value(XATTR_SIZE_MAX);
  const ssize_t End = listxattr(From.c_str(), Names.data(), Names.size());
  for (ssize_t At = 0; At < End; At += strlen(&Names[At]) + 1) {
    const char *Name = &Names[At];
    const ssize_t Size =
        getxattr(From.c_str(), Name, Value.data(), Value.size());
    if ((Size < 0 || fsetxattr(To, Name, Value.data(), Size, 0) != 0) &&
        StringRef(Name) == Acl)
      return false;
  }
  return true;
}

/// Lets the same people use the open file \p To as \p From, if that exists.
static Error copyAccess(const std::string &From, int To) {
  sys::fs::file_status Old, New;
  if (sys::fs::status(From, Old))
    return Error::success();
  // Only root may give a file away, but a member may give it to the group.
  if (sys::fs::changeFileOwnership(To, Old.getUser(), Old.getGroup()))
    std::ignore = sys::fs::changeFileOwnership(To, -1, Old.getGroup());
  if (sys::fs::status(To, New) || New.getGroup() != Old.getGroup())
    return failure("it would lose its group, of which you are no member");
  if (!copyAttributes(From, To))
    return failure("it would lose its ACL");
  return errorCodeToError(sys::fs::setPermissions(To, Old.permissions()));
}

static Error fill(int File, StringRef Content) {
  raw_fd_ostream Out(File, /*shouldClose=*/false);
  (Out << Content).flush();
  std::error_code EC = Out.error();
  Out.clear_error();
  // Otherwise a power cut could leave the new name with no content.
  if (!EC && fsync(File) != 0 && errno != EINVAL)
    EC = errnoAsErrorCode();
  return errorCodeToError(EC);
}

Expected<StagedFile> StagedFile::create(StringRef Path, StringRef Content) {
  surviveFileSizeLimit();
  std::string Target = realPath(Path);
  int Descriptor = -1;
  SmallString<256> Name;
  // A '%' in the folder's name must not be taken for a random character.
  std::error_code EC = std::make_error_code(std::errc::file_exists);
  for (int Try = 0; EC == std::errc::file_exists && Try < 100; ++Try) {
    Name = sys::path::parent_path(Target);
    sys::path::append(Name, ".cusym-" + Twine(getpid()) + "-" + Twine(Try) +
                                "-" + Twine(hash_value(Target)));
    EC = sys::fs::openFileForWrite(Name, Descriptor, sys::fs::CD_CreateNew);
  }
  if (EC)
    return failure("cannot write " + Path + ": " + EC.message());
  StagedFile Staged(std::move(Target), Name.str().str());
  sys::RemoveFileOnSignal(Staged.Temporary);
  Error Failure = copyAccess(Staged.Target, Descriptor);
  if (!Failure)
    Failure = fill(Descriptor, Content);
  close(Descriptor);
  if (Failure)
    return failure("cannot write " + Path + ": " +
                   toString(std::move(Failure)));
  return Staged;
}

StagedFile::~StagedFile() {
  if (Temporary.empty())
    return;
  std::ignore = sys::fs::remove(Temporary);
  sys::DontRemoveFileOnSignal(Temporary);
}

Error StagedFile::commit() {
  if (const std::error_code EC = sys::fs::rename(Temporary, Target))
    return failure("cannot write " + Target + ": " + EC.message());
  return Error::success();
}

void removeAbandonedFiles(StringRef Folder) {
  const Regex Staged("^\\.cusym-([0-9]+)-[0-9]+-[0-9]+$");
  std::error_code EC;
  for (sys::fs::directory_iterator It(Folder, EC), End; It != End && !EC;
       It.increment(EC)) {
    const StringRef Name = sys::path::filename(It->path());
    SmallVector<StringRef, 2> Parts;
    pid_t Writer = 0;
    // In a container, each run may well get the same process number.
    if (Name.starts_with(".") && Staged.match(Name, &Parts) &&
        !Parts[1].getAsInteger(10, Writer) &&
        (Writer == getpid() || (kill(Writer, 0) != 0 && errno == ESRCH)))
      std::ignore = sys::fs::remove(It->path());
  }
}

Error writeFile(StringRef Path, StringRef Content) {
  // Renaming over /dev/stdout or a pipe would replace it.
  if (sys::fs::exists(Path) && !sys::fs::is_regular_file(Path)) {
    std::error_code EC;
    raw_fd_ostream Out(Path, EC);
    if (!EC)
      (Out << Content).flush();
    if (!EC)
      EC = Out.error();
    Out.clear_error();
    return EC ? failure("cannot write " + Path + ": " + EC.message())
              : Error::success();
  }
  removeAbandonedFiles(sys::path::parent_path(realPath(Path)));
  Expected<StagedFile> Staged = StagedFile::create(Path, Content);
  return Staged ? Staged->commit() : Staged.takeError();
}

} // namespace cusym
