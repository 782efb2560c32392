// The part of Project that accounts for the GPU sources that get no job.
#include "project/Project.h"
#include "support/Files.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/Path.h"

using namespace llvm;

namespace cusym {

static bool isHipSource(StringRef Path) {
  return Path.ends_with_insensitive(".hip");
}

static bool isGpuSourceByName(StringRef Path) {
  return isCudaSource(Path) || isHipSource(Path) ||
         Path.ends_with_insensitive(".cuh");
}

static bool isScript(StringRef Path) {
  return is_contained({".py", ".pyx", ".ipynb"}, sys::path::extension(Path));
}

/// Whether \p Text, in any language, may have CUDA or HIP code in it.
static bool mayHaveGpuCode(StringRef Text) {
  return any_of(ArrayRef<StringRef>{"__global__", "__device__", "__constant__",
                                    "Symbol", "GetGlobal", "<<<", "hip/"},
                [&](StringRef Word) { return Text.contains(Word); });
}

/// Why \p File, which is the user's and got no job, was not checked. Empty if
/// it does not look like GPU source.
static StringRef reasonFromText(StringRef File, bool HasDatabase) {
  const bool IsTemplate = sys::path::filename(File).contains(".cu");
  if (!(isSourceOrHeader(File) || isScript(File) || IsTemplate) ||
      !sys::fs::is_regular_file(File))
    return "";
  const auto Buffer = MemoryBuffer::getFile(File);
  if (!Buffer)
    return "unreadable";
  std::string Text = (*Buffer)->getBuffer().str();
  // Without its null bytes, UTF-16 shows the same keywords.
  const bool IsWide = StringRef(Text).take_front(4).contains('\0');
  if (IsWide)
    erase(Text, '\0');
  if (isScript(File)) {
    const StringRef All = Text;
    if (!All.contains("__global__") && !All.contains("__device__ ") &&
        !All.contains("__constant__"))
      return "";
    return File.ends_with(".ipynb") ? "cusym does not read notebooks"
                                    : "cusym does not read CUDA inside Python";
  }
  const Outline Code = mayHaveGpuCode(Text) ? outlineOf(Text) : Outline();
  if (Code.UsesHip || isHipSource(File))
    return "cusym does not read HIP";
  if (!isGpuSourceByName(File) && !Code.HasCudaSyntax && !Code.CallsSymbolApi)
    return Code.UsesModuleGlobals ? "cusym does not check the driver API" : "";
  if (IsWide)
    return "saved as UTF-16 or UTF-32, and not as UTF-8";
  if (isHeader(File))
    return "included by no checked file, or only as a system header";
  if (HasDatabase && (isCudaSource(File) || isCxxSource(File)))
    return "not compiled as CUDA in the database; name it to check it";
  return "not known to be compiled as CUDA; name it and add '-- -x cu'";
}

std::map<std::string, std::string>
Project::uncheckedFiles(function_ref<bool(StringRef)> IsCovered) {
  std::map<std::string, std::string> Found;
  auto Consider = [&](StringRef File, bool IsHidden) {
    const bool IsEvident = isGpuSourceByName(File);
    if (!IsEvident && (IsHidden || !(isSourceOrHeader(File) || isScript(File) ||
                                     File.contains(".cu"))))
      return;
    const std::string Real = realPath(File);
    if (IsCovered(Real) || !sys::fs::exists(Real))
      return;
    // Other people's files are counted, but not opened.
    consumeError(IsEvident ? settingsOf(File).takeError() : Error::success());
    const StringRef LeftOut = Others.reasonFor(Real, File);
    const StringRef Why = IsHidden ? "in a hidden folder"
                          : LeftOut.empty()
                              ? reasonFromText(File, !Cuda.empty())
                          : IsEvident || PassedOver.count(File.str()) ? LeftOut
                                                                      : "";
    if (!Why.empty())
      Found.emplace(Real, Why);
  };
  for (const std::string &File : PassedOver)
    Consider(File, false);
  for (const std::string &Folder : Searched) {
    Listing Shown = listFiles(Folder);
    for (const std::string &File : Shown.Files)
      Consider(File, false);
    while (!Shown.Hidden.empty()) {
      const Listing Inside = listFiles(Shown.Hidden.back());
      Shown.Hidden.pop_back();
      append_range(Shown.Hidden, Inside.Hidden);
      for (const std::string &File : Inside.Files)
        Consider(File, true);
    }
  }
  return Found;
}

} // namespace cusym
