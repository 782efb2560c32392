#include "project/Includes.h"
#include "project/Exclusions.h"
#include "project/Templates.h"
#include "support/Files.h"
#include "support/Notebook.h"
#include "llvm/ADT/StringSet.h"
#include "llvm/ADT/StringSwitch.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/Path.h"

using namespace llvm;

namespace cusym {

/// Whether a quoted \p Name still means the standard library's header.
static bool isStandard(StringRef Name) {
  return !Name.contains('.') ||
         is_contained({"assert.h", "ctype.h", "errno.h", "float.h",
                       "inttypes.h", "limits.h", "math.h", "signal.h",
                       "stdarg.h", "stdbool.h", "stddef.h", "stdint.h",
                       "stdio.h", "stdlib.h", "string.h", "time.h", "unistd.h"},
                      Name);
}

StringRef IncludeGraph::fileAt(StringRef Folder, StringRef Spelling) {
  const auto [Entry, IsNew] = Tried.try_emplace(
      Spelling.starts_with("/") ? Spelling.str()
                                : (Folder + "/" + Spelling).str());
  if (IsNew && (cellOf(Spelling) || sys::fs::is_regular_file(Entry->first())))
    Entry->second = realPath(Entry->first());
  return Entry->second;
}

/// Whether \p Folder holds installed packages, or is a copy of Thrust, CUB or
/// libcu++, which the checks know as libraries wherever they lie.
static bool isLibraryTop(StringRef Folder) {
  const StringRef Name = sys::path::filename(Folder);
  const StringRef Sign = StringSwitch<StringRef>(Name)
                             .Case("thrust", "/device_vector.h")
                             .Case("cub", "/cub.cuh")
                             .Case("cuda", "/std/version")
                             .Default("");
  return (!Sign.empty() && sys::fs::exists(Folder + Sign)) ||
         is_contained({"/usr/include", "/usr/local/include"}, Folder) ||
         is_contained({"site-packages", "dist-packages"}, Name) ||
         (Name == "include" && isEnvironment(sys::path::parent_path(Folder)));
}

StringRef IncludeGraph::libraryAround(StringRef Path) {
  while (!(Path = sys::path::parent_path(Path)).empty()) {
    const auto [Entry, IsNew] = LibraryTops.try_emplace(Path);
    if (IsNew)
      Entry->second = isLibraryTop(Path);
    if (Entry->second)
      break;
  }
  return Path;
}

class IncludeGraph::Walk {
public:
  Walk(IncludeGraph &Graph, const SearchPath &Path)
      : Graph(Graph), Path(Path) {}

  Closure run(StringRef Unit, ArrayRef<std::string> Forced) {
    add(realPath(Unit));
    for (const std::string &File : Forced)
      if (const StringRef Found = stated({File}, "/"); !Found.empty())
        add(Found);
      else if (search(Path.Libraries, File).empty())
        Result.Unresolved.insert(File);
    for (size_t Next = 0; Next < Result.Files.size(); ++Next) {
      const std::string File = Result.Files[Next];
      const Outline &Text = Graph.outlineOf(File);
      Result.HasReferences |= Text.HasReferences;
      Result.UsesDeviceMemory |= Text.UsesDeviceMemory;
      Result.MayHoldFinding |= Text.HasDeviceVariable || Text.CallsSymbolApi;
      Result.MayUseCuda |= Text.NamesCuda;
      for (const Include &I : Text.Includes) {
        IsSure = !I.IsConditional && (Next == 0 || Sure.contains(File));
        Result.MayUseHip |= isHipRuntime(I);
        Result.UsesHip |= isHipRuntime(I) && IsSure;
        follow(I, File);
      }
    }
    return std::move(Result);
  }

private:
  void add(StringRef File) {
    if (IsSure)
      Sure.insert(File);
    if (Seen.insert(File).second)
      Result.Files.push_back(File.str());
  }

  StringRef search(ArrayRef<std::string> Folders, StringRef Spelling) {
    for (const std::string &Folder : Folders)
      if (const StringRef File = Graph.fileAt(Folder, Spelling); !File.empty())
        return File;
    return "";
  }

  /// The project's file that the command itself finds for \p I.
  StringRef stated(const Include &I, StringRef Folder) {
    StringRef File = I.IsAngled ? "" : Graph.fileAt(Folder, I.Spelling);
    if (File.empty() && !I.IsAngled)
      File = search(Path.Quoted, I.Spelling);
    return File.empty() ? search(Path.Angled, I.Spelling) : File;
  }

  /// Has clang read \p File as a system header, if -I has led to a library. One
  /// that may hold a finding stays the user's own.
  bool takeAsLibrary(const Include &I, StringRef File, StringRef Includer) {
    const StringRef Top = Graph.libraryAround(File);
    if (Top.empty() || isInside(Result.Files.front(), Top) ||
        File != search(Path.Angled, I.Spelling) ||
        (Path.FollowsLibraries && !Graph.libraryAround(Includer).empty()))
      return false;
    if (const Outline &Text = Graph.outlineOf(File);
        Text.HasDeviceVariable || Text.CallsSymbolApi)
      return false;
    if (Result.FromLibraries.insert(I.Spelling).second)
      Result.Flags.push_back(LibraryHeaderFlag.str() + I.Spelling);
    return true;
  }

  void follow(const Include &I, StringRef Includer) {
    const StringRef Folder = sys::path::parent_path(Includer);
    if (const std::string Cell =
            Path.Cells.lookup(sys::path::filename(I.Spelling));
        !Cell.empty() && !I.Spelling.empty()) {
      if (I.IsAngled && Last.empty())
        addFolder(Folder, true);
      if (I.IsAngled)
        Result.Flags.push_back("--no-system-header-prefix=" + I.Spelling);
      redirect(I.Spelling, Folder, Cell);
      return add(Cell);
    }
    if (const StringRef File = stated(I, Folder); !File.empty()) {
      if (!takeAsLibrary(I, File, Includer) || Path.FollowsLibraries)
        add(File);
      return;
    }
    const StringRef Library = search(Path.Libraries, I.Spelling);
    // A project's "error.h" is its own, although glibc has one too.
    const bool MayBeOwn =
        Library.empty() ? !I.IsAngled || StringRef(I.Spelling).contains('.')
                        : !I.IsAngled && !isStandard(I.Spelling) &&
                              !isInside(Library, Path.Libraries.front());
    if (Path.Own && MayBeOwn && (Path.SeeksOptional || !I.IsOptional) &&
        assume(I, Includer))
      return;
    (Library.empty() ? Result.Unresolved : Result.FromLibraries)
        .insert(I.Spelling);
  }

  /// The library's header that a loose \p Spelling stands for, or nothing.
  StringRef inLibrary(StringRef Spelling) {
    const std::string Plain = withSlashes(Spelling);
    const size_t Root = StringRef(Plain).rfind("/include/");
    const bool IsAbsolute = Plain[0] == '/' || Spelling.contains(':');
    const StringRef Name = IsAbsolute && Root != StringRef::npos
                               ? StringRef(Plain).substr(Root + 9)
                               : Plain;
    const StringRef File = search(Path.Libraries, Name);
    return File.empty() ? search(Path.Libraries, Name.lower()) : File;
  }

  bool assume(const Include &I, StringRef Includer) {
    if (I.Spelling.empty())
      return false;
    Repository::Match Found = Path.Own->locate(
        I.Spelling, Includer, Result.Files.front(), Path.Preferred);
    for (const ConfiguredHeader &Each : Path.Configured)
      if (Found.File.empty() &&
          StringRef("/" + Each.Output).ends_with("/" + I.Spelling) &&
          sys::fs::exists(Each.Template))
        Found.File = Each.Template;
    for (const StringRef Suffix : TemplateSuffixes)
      if (Found.File.empty() && isHeader(I.Spelling) &&
          inLibrary(I.Spelling).empty())
        Found = Path.Own->locate(I.Spelling + Suffix.str(), Includer,
                                 Result.Files.front());
    const std::string &Meant = Found.File;
    if (Meant.empty() || (I.IsAngled && !inLibrary(I.Spelling).empty())) {
      const StringRef Library = inLibrary(I.Spelling);
      if (Library.empty() || Library == search(Path.Libraries, I.Spelling))
        return false;
      // Found through a library's folder, it is a system header.
      redirect(I.Spelling, Path.Libraries.front(), Library);
      Result.FromLibraries.insert(I.Spelling);
      return true;
    }
    std::vector<std::string> &Folders = I.IsAngled ? Last : First;
    StringRef Folder = Meant;
    // Each folder slows down every search, here and in clang.
    const bool IsFull = !I.IsAngled && First.size() >= 128;
    if (IsFull)
      Result.Generated.emplace(
          triedPath(I.Spelling, sys::path::parent_path(Includer)),
          "#include \"" + Meant + "\"\n");
    else if (search(Folders, I.Spelling).empty() &&
             Folder.consume_back("/" + I.Spelling))
      addFolder(Folder, I.IsAngled);
    if (!IsFull && search(Folders, I.Spelling) != realPath(Meant)) {
      if (I.IsAngled && Last.empty())
        addFolder(Path.Own->top(), true);
      redirect(I.Spelling,
               I.IsAngled ? StringRef(Last.front())
                          : sys::path::parent_path(Includer),
               Meant);
      // Clang looks for the header's neighbours beside the path that it tried.
      if (const StringRef Home = sys::path::parent_path(Meant);
          !is_contained(First, Home))
        addFolder(Home, false);
    }
    if (const std::string Flag = "--no-system-header-prefix=" + I.Spelling;
        I.IsAngled && !is_contained(Result.Flags, Flag))
      Result.Flags.push_back(Flag);
    const ConfiguredHeader *Made =
        find_if(Path.Configured, [&](const ConfiguredHeader &Each) {
          return Each.Template == Meant;
        });
    if (Made != Path.Configured.end() || isHeader(productOf(Meant))) {
      const ConfiguredHeader Header =
          Made != Path.Configured.end()
              ? *Made
              : configure(Meant, "",
                          Path.Values ? *Path.Values
                                      : StringMap<std::string>());
      Result.Generated[Meant] = Header.Text;
      Result.Undecided.insert(Header.Undecided.begin(), Header.Undecided.end());
    }
    if (!Found.Rival.empty() && Result.Doubt.empty())
      Result.Doubt = "'" + I.Spelling + "' was taken for " +
                     relativePath(Meant, Path.Own->top()) + ", but may be " +
                     relativePath(Found.Rival, Path.Own->top()) +
                     "; give its folder with -I";
    add(realPath(Meant));
    return true;
  }

  static std::string triedPath(StringRef Spelling, StringRef Folder) {
    SmallString<256> Tried(absolutePath(Spelling, Folder));
    sys::path::remove_dots(Tried, /*remove_dot_dot=*/true);
    return Tried.str().str();
  }

  void redirect(StringRef Spelling, StringRef Folder, StringRef Meant) {
    Result.Redirections.emplace(triedPath(Spelling, Folder), Meant);
  }

  /// Angled names are looked for last, so that the system's headers win.
  void addFolder(StringRef Folder, bool IsAngled) {
    (IsAngled ? Last : First).push_back(Folder.str());
    Result.Flags.insert(Result.Flags.end(),
                        {IsAngled ? "-idirafter" : "-iquote", Folder.str()});
  }

  IncludeGraph &Graph;
  const SearchPath &Path;
  Closure Result;
  StringSet<> Seen;
  /// The files that no #if keeps out, and whether the present one is such.
  StringSet<> Sure;
  bool IsSure = true;
  /// The folders that were added for quoted names, and for angled ones.
  std::vector<std::string> First, Last;
};

Closure IncludeGraph::closureOf(StringRef Unit, ArrayRef<std::string> Forced,
                                const SearchPath &Path) {
  return Walk(*this, Path).run(Unit, Forced);
}

} // namespace cusym
