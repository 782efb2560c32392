#include "toolchain/Gcc.h"
#include "support/Files.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/Path.h"
#include "llvm/Support/Program.h"
#include "llvm/Support/VersionTuple.h"
#include "llvm/TargetParser/Host.h"
#include "llvm/TargetParser/Triple.h"

using namespace llvm;

namespace cusym {

/// Whether \p Install, which is PREFIX/lib/gcc/TARGET/VERSION, has C++ headers.
static bool hasHeaders(const std::string &Prefix, const std::string &Install) {
  const std::string Version = sys::path::filename(Install).str();
  const std::string Target =
      sys::path::filename(sys::path::parent_path(Install)).str();
  return sys::fs::exists(Prefix + "/include/c++/" + Version + "/cmath") ||
         sys::fs::exists(Prefix + "/" + Target + "/include/c++/" + Version +
                         "/cmath") ||
         sys::fs::exists(Install + "/include/c++/cmath");
}

/// The newest gcc under \p Prefix that is for this machine and has C++ headers.
static std::string newestInstall(const std::string &Prefix) {
  const Triple Host(sys::getProcessTriple());
  std::string Best;
  VersionTuple BestVersion;
  for (const char *Folder : {"/lib/gcc", "/lib64/gcc"})
    for (const std::string &Target : subfolders(Prefix + Folder)) {
      const Triple For(Triple::normalize(sys::path::filename(Target)));
      if (For.getArch() != Host.getArch() || !For.isOSLinux())
        continue;
      for (const std::string &Install : subfolders(Target))
        if (VersionTuple Version;
            !Version.tryParse(sys::path::filename(Install)) &&
            Version > BestVersion && hasHeaders(Prefix, Install)) {
          Best = Install;
          BestVersion = Version;
        }
    }
  return Best;
}

static std::vector<std::string> findFlags() {
  std::vector<std::string> Prefixes = {"/usr"};
  if (const ErrorOr<std::string> Gxx = sys::findProgramByName("g++"))
    Prefixes.insert(
        Prefixes.begin(),
        sys::path::parent_path(sys::path::parent_path(realPath(*Gxx))).str());
  for (const std::string &Prefix : Prefixes) {
    const std::string Install = newestInstall(Prefix);
    if (Install.empty())
      continue;
    std::vector<std::string> Flags = {"--gcc-install-dir=" + Install};
    // conda's gcc brings a C library. The system's is preferred, since other
    // libraries lie beside it.
    const std::string Sysroot =
        (Prefix + "/" + sys::path::filename(sys::path::parent_path(Install)) +
         "/sysroot")
            .str();
    if (sys::fs::is_directory(Sysroot))
      Flags.push_back("--sysroot=" + (sys::fs::exists("/usr/include/stdio.h")
                                          ? "/"
                                          : Sysroot));
    return Flags;
  }
  return {};
}

const std::vector<std::string> &cxxLibraryFlags() {
  static const std::vector<std::string> Flags = findFlags();
  return Flags;
}

} // namespace cusym
