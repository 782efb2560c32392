#include "project/Changes.h"
#include "project/BuildFiles.h"
#include "project/Templates.h"
#include "support/Files.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/Path.h"

using namespace llvm;

namespace cusym {

Changes::Changes(ArrayRef<std::string> Paths) {
  for (const std::string &Path : Paths) {
    const StringRef Name = sys::path::filename(Path);
    Changed.insert(realPath(Path));
    Names.insert(Name.lower());
    // A header that a build generates from this template changes with it.
    if (!productOf(Name).empty())
      Products.insert(productOf(Name));
    // These hold for their own folder. What they include may be anywhere.
    const bool IsLocal =
        Name.contains_insensitive("makefile") ||
        is_contained(
            {"CMakeLists.txt", "setup.py", ".clang-tidy", ".cusym.yaml"}, Name);
    HasBuildFile |=
        !IsLocal && (isBuildFile(Path) || Name == "compile_commands.json");
    HasSource |= isHeader(Path) || isCudaSource(Path) || isCxxSource(Path);
    if (IsLocal)
      Folders.push_back(realPath(sys::path::parent_path(Path)));
    else if (sys::fs::is_directory(Path))
      Folders.push_back(realPath(Path));
  }
}

bool Changes::affect(const Job &J) const {
  auto IsChanged = [&](StringRef File) {
    return Changed.contains(File) ||
           Products.contains(sys::path::filename(File)) ||
           any_of(Folders, [&](StringRef F) { return isInside(File, F); });
  };
  // Such an include may lead to a header that is gone, or that is on -isystem.
  auto MayBeChanged = [&](StringRef Spelling) {
    return Names.contains(sys::path::filename(withSlashes(Spelling)).lower());
  };
  return HasBuildFile || IsChanged(realPath(J.File)) ||
         any_of(J.Reads.Files, IsChanged) ||
         any_of(J.Reads.Unresolved, MayBeChanged) ||
         any_of(J.Reads.FromLibraries, MayBeChanged);
}

} // namespace cusym
