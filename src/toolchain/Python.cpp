#include "toolchain/Python.h"
#include "support/Files.h"
#include "support/Installation.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/Path.h"
#include "llvm/Support/Process.h"
#include "llvm/Support/Program.h"
#include "llvm/Support/Regex.h"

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

/// The folders such as lib/python3.11 of the environment in \p Prefix.
static std::vector<std::string> libraryFolders(const std::string &Prefix) {
  std::vector<std::string> Folders;
  for (const char *Parent : {"/lib", "/lib64", "/local/lib", "/local/lib64"})
    for (const std::string &Folder : subfolders(Prefix + Parent))
      if (!Prefix.empty() && sys::path::filename(Folder).starts_with("python3"))
        Folders.push_back(Folder);
  return Folders;
}

/// The folders that pip installs packages into.
static std::vector<std::string> packageFolders(const std::string &Prefix) {
  std::vector<std::string> Folders;
  for (const std::string &Library : libraryFolders(Prefix))
    for (const char *Name : {"/site-packages", "/dist-packages"})
      Folders.push_back(Library + Name);
  return Folders;
}

std::vector<std::string> pythonIncludeFolders() {
  const std::string Prefix = activePrefix();
  std::vector<std::string> Folders;
  auto Add = [&](const Twine &Folder) {
    if (std::string Real = realPath(Folder.str());
        sys::fs::is_directory(Real) && !is_contained(Folders, Real))
      Folders.push_back(std::move(Real));
  };
  // A virtual environment's interpreter is a link into the one it was made
  // from.
  const std::string Base =
      sys::path::parent_path(
          sys::path::parent_path(realPath(Prefix + "/bin/python3")))
          .str();
  for (const std::string &Library : libraryFolders(Prefix))
    Add(Base + "/include/" + sys::path::filename(Library));
  for (const std::string &Packages : packageFolders(Prefix)) {
    for (const StringRef Package :
         {"torch/include", "torch/include/torch/csrc/api/include",
          "pybind11/include", "numpy/_core/include", "numpy/core/include"})
      Add(Packages + "/" + Package);
    for (const std::string &Package : subfolders(Packages + "/nvidia"))
      Add(Package + "/include");
  }
  return Folders;
}

std::vector<std::string> torchFlags() {
  std::vector<std::string> Flags;
  for (const std::string &Packages : packageFolders(activePrefix())) {
    const std::string Text = textOf(Packages + "/torch/utils/cpp_extension.py");
    SmallVector<StringRef> Words;
    SplitString(
        StringRef(Text).split("COMMON_NVCC_FLAGS = [").second.split(']').first,
        Words, "'\", \n");
    for (const StringRef Word : Words)
      if (Word.starts_with("-D"))
        Flags.push_back(Word.str());
    if (Regex("(c\\+\\+2[0-9])['\"]").match(Text, &Words))
      Flags.push_back("-std=" + Words[1].str());
    if (!Text.empty())
      break;
  }
  return Flags;
}

std::vector<std::string> nvidiaWheelFolders() {
  // pip's --target puts packages in the prefix itself.
  std::vector<std::string> Folders =
      subfolders(installationPrefix() + "/nvidia");
  for (const std::string &Prefix : {installationPrefix(), activePrefix()})
    for (const std::string &Packages : packageFolders(Prefix))
      append_range(Folders, subfolders(Packages + "/nvidia"));
  return Folders;
}

} // namespace cusym
