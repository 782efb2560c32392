#include "driver/Cache.h"
#include "driver/Inputs.h"
#include "support/Files.h"
#include "support/Writing.h"
#include "clang/Basic/Version.h"
#include "llvm/Support/CachePruning.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/Path.h"
#include "llvm/Support/Process.h"
#include <unistd.h>
#include <utime.h>

using namespace llvm;

namespace cusym {

/// What a result depends on besides its command and its files.
static std::string describeBuild() {
  const auto Program = MemoryBuffer::getFile(
      sys::fs::getMainExecutable("", nullptr), false, false);
  std::string Build = (Program ? digest((*Program)->getBuffer()) : "") +
                      clang::getClangFullVersion();
  for (const char *Name : {"CPATH", "CPLUS_INCLUDE_PATH", "C_INCLUDE_PATH"})
    Build += "\n" + sys::Process::GetEnv(Name).value_or("");
  return Build;
}

Cache::Cache(bool IsWanted) : Build(describeBuild()) {
  surviveFileSizeLimit();
  SmallString<256> Path;
  if (IsWanted && sys::path::cache_directory(Path) &&
      sys::path::is_absolute(Path)) {
    sys::path::append(Path, "cusym");
    if (!sys::fs::create_directories(Path, true, sys::fs::owner_all) &&
        sys::fs::is_directory(Path) && sys::fs::can_write(Path))
      Folder = Path.str();
  }
  if (Folder.empty())
    Folder = Scratch.emplace().path();
}

std::string Cache::key(StringRef Description) const {
  return digest(Build + Description.str());
}

// LLVM's pruning only ever removes files with this prefix.
std::string Cache::pathOf(StringRef Name) const {
  return Folder.empty() ? "" : Folder + "/llvmcache-" + Name.str();
}

void Cache::touch(StringRef Name) const {
  utime(pathOf(Name).c_str(), nullptr);
}

std::optional<std::string> Cache::load(StringRef Name) const {
  const auto Buffer = MemoryBuffer::getFile(pathOf(Name), false, false, true);
  const StringRef Stored = Buffer ? (*Buffer)->getBuffer() : "";
  const StringRef Bytes = Stored.substr(32);
  if (Stored.take_front(32) != digest(Bytes))
    return std::nullopt;
  touch(Name);
  return Bytes.str();
}

void Cache::store(StringRef Name, StringRef Bytes) const {
  if (Folder.empty())
    return;
  // With the prefix, a temporary file that a kill leaves is pruned in its turn.
  const std::string Path = pathOf(Name);
  const std::string Temporary = Path + "." + std::to_string(getpid());
  std::error_code EC;
  raw_fd_ostream Out(Temporary, EC);
  if (EC)
    return;
  Out << digest(Bytes) << Bytes;
  Out.close();
  if (Out.has_error() || sys::fs::rename(Temporary, Path))
    std::ignore = sys::fs::remove(Temporary);
  Out.clear_error();
}

void Cache::prune() const {
  if (!isPersistent())
    return;
  uint64_t Limit = 1024;
  if (const std::optional<std::string> Text =
          sys::Process::GetEnv("CUSYM_CACHE_MB"))
    StringRef(*Text).getAsInteger(10, Limit);
  CachePruningPolicy Policy;
  Policy.Interval = std::chrono::seconds(0);
  Policy.Expiration = std::chrono::hours(30 * 24);
  Policy.MaxSizeBytes = std::max<uint64_t>(Limit * Mebibyte, 1);
  pruneCache(Folder, Policy);
}

} // namespace cusym
