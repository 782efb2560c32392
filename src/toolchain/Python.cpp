#include "toolchain/Python.h"
#include "support/Files.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/Path.h"
#include "llvm/Support/Process.h"
#include "llvm/Support/Program.h"

using namespace llvm;

namespace cusym {

static std::string activePrefix() {
  for (const char *Name : {"VIRTUAL_ENV", "CONDA_PREFIX"})
    if (std::string Prefix = sys::Process::GetEnv(Name).value_or("");
        !Prefix.empty())
      return Prefix;
  const ErrorOr<std::string> Python = sys::findProgramByName("python3");
  return Python ? sys::path::parent_path(sys::path::parent_path(*Python)).str()
                : "";
}

std::vector<std::string> pythonIncludeFolders() {
  const std::string Prefix = activePrefix();
  std::vector<std::string> Folders;
  auto Add = [&](const Twine &Folder) {
    if (sys::fs::is_directory(Folder))
      Folders.push_back(realPath(Folder.str()));
  };
  // A virtual environment's interpreter is a link into the one it was made
  // from.
  const std::string Base =
      sys::path::parent_path(
          sys::path::parent_path(realPath(Prefix + "/bin/python3")))
          .str();
  for (const std::string &Library : subfolders(Prefix + "/lib")) {
    const StringRef Version = sys::path::filename(Library);
    if (Prefix.empty() || !Version.starts_with("python3"))
      continue;
    Add(Base + "/include/" + Version);
    for (const std::string &Packages :
         {Library + "/site-packages", Library + "/dist-packages",
          (Prefix + "/local/lib/" + Version + "/dist-packages").str()}) {
      for (const StringRef Package :
           {"torch/include", "torch/include/torch/csrc/api/include",
            "pybind11/include", "numpy/_core/include", "numpy/core/include"})
        Add(Packages + "/" + Package);
      for (const std::string &Package : subfolders(Packages + "/nvidia"))
        Add(Package + "/include");
    }
  }
  return Folders;
}

} // namespace cusym
