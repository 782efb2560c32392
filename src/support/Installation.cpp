#include "support/Installation.h"
#include "support/Files.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/Path.h"

using namespace llvm;

namespace cusym {

std::string installationPrefix() {
  static const std::string Prefix =
      sys::path::parent_path(
          sys::path::parent_path(sys::fs::getMainExecutable("", nullptr)))
          .str();
  return Prefix;
}

std::string dialectFolder() {
  return installationPrefix() + "/share/cusym/include";
}

std::string resourceFolder() {
  return installationPrefix() + "/share/cusym/clang";
}

Error checkInstallation() {
  for (const std::string &Header : {dialectFolder() + "/cusym_nvcc.h",
                                    resourceFolder() + "/include/stddef.h"})
    if (!sys::fs::exists(Header))
      return failure(
          "cusym's headers are missing from " + sys::path::parent_path(Header) +
          "; reinstall it, and keep its bin and share folders together");
  return Error::success();
}

} // namespace cusym
