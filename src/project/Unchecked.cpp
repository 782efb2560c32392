// The part of Project that accounts for the GPU sources that get no job.
#include "project/Project.h"
#include "support/Files.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/Path.h"

using namespace llvm;

namespace cusym {

constexpr llvm::StringLiteral
    AsSystemHeader = "included by no checked file, or only as a system header",
    NotUtf8 = "saved as UTF-16 or UTF-32, and not as UTF-8";

static bool isGpuSourceByName(StringRef Path) {
  return isHipSource(Path) || is_contained({".cu", ".cuh", ".cuf"},
                                           sys::path::extension(Path).lower());
}

static bool isScript(StringRef Path) {
  return is_contained({".py", ".pyx", ".ipynb"}, sys::path::extension(Path));
}

/// Whether the text of \p Path is worth a look, as that of "blur.cu.in" is.
static bool mayBeGpuSource(StringRef Path) {
  return isGpuSourceByName(Path) || isSourceOrHeader(Path) || isScript(Path) ||
         sys::path::filename(Path).contains(".cu");
}

static bool containsAny(StringRef Text, ArrayRef<StringRef> Words) {
  return any_of(Words, [&](StringRef Word) { return Text.contains(Word); });
}

static StringRef reasonForNotebook(StringRef File) {
  const std::optional<Notebook> Read = expectedToOptional(Notebook::read(File));
  return Read && any_of(Read->cells(),
                        [](const Notebook::Cell &Cell) {
                          return Cell.IsCode && !isCheckedCell(Cell) &&
                                 containsAny(Cell.source(),
                                             {"__global__", "__device__",
                                              "__constant__"});
                        })
             ? "cusym does not read CUDA inside strings, or under another magic"
             : "";
}

/// Why \p File, which is the user's and got no job, was not checked. Empty if
/// it does not look like GPU source.
static StringRef reasonFromText(StringRef File, bool HasDatabase) {
  if (File.ends_with_insensitive(".cuf"))
    return "cusym does not read CUDA Fortran";
  const auto Buffer = sourceFiles().getBufferForFile(File);
  if (!Buffer)
    return "unreadable";
  std::string Text = (*Buffer)->getBuffer().str();
  // Without its null bytes, UTF-16 shows the same keywords.
  const bool IsWide = StringRef(Text).take_front(4).contains('\0');
  if (IsWide)
    erase(Text, '\0');
  const bool HasKeyword =
      containsAny(Text, {"__global__", "__device__", "__constant__"});
  if (isNotebook(File))
    return !HasKeyword ? ""
           : IsWide    ? StringRef(NotUtf8)
                       : reasonForNotebook(File);
  // Most files are ruled out faster than they could be lexed.
  const Outline Code =
      !isScript(File) &&
              (HasKeyword || containsAny(Text, {"Symbol", "GetGlobal", "<<<"}))
          ? outlineOf(Text)
          : Outline();
  if (!isGpuSourceByName(File) && !Code.HasCudaSyntax && !Code.CallsSymbolApi)
    return Code.HasKernelText || (HasKeyword && isScript(File))
               ? "cusym does not read CUDA inside strings"
               : "";
  if (IsWide)
    return NotUtf8;
  if (isHeader(File))
    return AsSystemHeader;
  if (HasDatabase && (isCudaSource(File) || isCxxSource(File)))
    return "not compiled as CUDA in the database; name it to check it";
  return "not known to be compiled as CUDA; name it and add '-- -x cu'";
}

std::map<std::string, std::string>
Project::uncheckedFiles(const StringSet<> &Read) {
  std::map<std::string, std::string> Found;
  // \p Unentered says why no job was made in the file's folder, if none was.
  auto ReasonFor = [&](StringRef File, StringRef Real,
                       StringRef Unentered) -> StringRef {
    if (Read.contains(Real) && !isNotebook(Real)) {
      const Outline &Code = Graph.outlineOf(Real);
      return Code.CallsItselfSystemHeader &&
                     (Code.HasCudaSyntax || Code.CallsSymbolApi)
                 ? StringRef(AsSystemHeader)
                 : "";
    }
    consumeError(isGpuSourceByName(File) ? settingsOf(File).takeError()
                                         : Error::success());
    StringRef Why = Others.reasonFor(Real, File);
    Why = Why.empty() ? Unentered : Why;
    if (Why.empty())
      return reasonFromText(File, !Cuda.empty());
    // Other people's files are counted, but not opened.
    return isGpuSourceByName(File) || PassedOver.count(File.str()) ? Why : "";
  };
  auto Consider = [&](StringRef File, StringRef Unentered) {
    if (!mayBeGpuSource(File) || !sys::fs::is_regular_file(File))
      return;
    const std::string Real = realPath(File);
    if (const StringRef Why = ReasonFor(File, Real, Unentered); !Why.empty())
      Found.emplace(Real, Why);
  };
  for (const std::string &File : PassedOver)
    Consider(File, "");
  std::deque<std::pair<std::string, StringRef>> Folders;
  for (const std::string &Folder : Searched)
    Folders.emplace_back(Folder, "");
  for (; !Folders.empty(); Folders.pop_front()) {
    const auto &[Folder, Unentered] = Folders.front();
    const Listing Inside = listFiles(Folder);
    // The headers of a library that the project brings along are not its own.
    for (const std::string &File : Inside.Files)
      if (const StringRef Library = Graph.libraryAround(File);
          Library.size() <= Folder.size() || !isHeader(File))
        Consider(File, Unentered);
    for (const std::string &Hidden : Inside.Hidden)
      Folders.emplace_back(Hidden, "in a hidden folder");
    // An ignored link may lead anywhere, such as to a store of data.
    for (const std::string &Link : Inside.Links)
      if (Unentered.empty() && Others.reasonFor(Link).empty())
        Folders.emplace_back(Link, "behind a link to another folder");
  }
  return Found;
}

} // namespace cusym
