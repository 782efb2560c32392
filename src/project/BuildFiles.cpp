#include "project/BuildFiles.h"
#include "project/Doubts.h"
#include "support/Files.h"
#include "llvm/ADT/MapVector.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/Path.h"
#include "llvm/Support/Regex.h"

using namespace llvm;

namespace cusym {

/// Calls \p Visit with the groups of each match of \p Pattern in \p Text.
static void eachMatch(StringRef Pattern, StringRef Text,
                      function_ref<void(ArrayRef<StringRef>)> Visit) {
  const Regex Search(Pattern);
  for (SmallVector<StringRef, 4> Groups; Search.match(Text, &Groups);
       Text = Text.substr(Groups[0].end() - Text.begin()))
    Visit(Groups);
}

/// \p Text with the project's own property sheets in place of their imports.
static std::string withSheets(StringRef Path, StringRef Text,
                              StringSet<> &Included) {
  std::string Whole = join(split(Text, "&quot;"), "\"");
  eachMatch("<Import +Project=\"([^\"$]+\\.props)\"", Text, [&](auto Groups) {
    const std::string Sheet =
        realPath(withSlashes(Groups[1]), sys::path::parent_path(Path));
    Included.insert(Sheet);
    Whole += textOf(Sheet);
  });
  return Whole;
}

/// A project lists its settings for each configuration. A macro that only some
/// of those for CUDA define is undecided, and those that mean Windows are left
/// out.
static std::vector<Statement> readVisualStudio(StringRef Path, StringRef Text) {
  Statement S{Path.str(),
              sys::path::parent_path(Path).str(),
              {"-x", "cu", "-D__int64=long long"},
              {}};
  eachMatch("<CudaCompile +Include=\"([^\"]+)\"", Text, [&](auto Groups) {
    S.Sources.push_back(realPath(withSlashes(Groups[1]), S.Directory));
  });
  if (S.Sources.empty())
    return {};
  // How many configurations define each macro.
  MapVector<StringRef, std::set<size_t>> Definers;
  std::set<StringRef> Unconditional;
  size_t Configurations = 0;
  for (const StringRef Piece :
       drop_begin(split(Text, "<ItemDefinitionGroup"))) {
    const StringRef Group = Piece.split("</ItemDefinitionGroup").first;
    const bool IsForAll = Group.ltrim().starts_with(">");
    if ((!Group.contains("<CudaCompile>") && Text.contains("<CudaCompile>") &&
         !IsForAll) ||
        (!Group.contains("<PreprocessorDefinitions") &&
         !Group.contains("<Defines")))
      continue;
    Configurations += !IsForAll;
    eachMatch("<(PreprocessorDefinitions|Defines)>([^<]*)", Group,
              [&](auto Groups) {
                for (const StringRef Macro : split(Groups[2], ';')) {
                  Definers[Macro.trim()].insert(Configurations);
                  if (IsForAll)
                    Unconditional.insert(Macro.trim());
                }
              });
  }
  eachMatch("<AdditionalOptions[^>]*>([^<]*)", Text,
            [&](auto Groups) { addMacrosOf(Groups[1], S.Undecided); });
  const Regex Windows("^_*(WIN|UNICODE|MBCS|CRT_|AFX)");
  for (const auto &[Macro, In] : Definers)
    if (!Macro.empty() && Macro.find_first_of("$%&") == StringRef::npos &&
        !Windows.match(Macro))
      S.Words.push_back(marked(
          "-D" + Macro.str(),
          Unconditional.count(Macro) || In.size() == Configurations ? '\0'
                                                                    : Perhaps));
  eachMatch("<(AdditionalIncludeDirectories|IncludePath|Include)>([^<]*)", Text,
            [&](auto Groups) {
              for (StringRef Folder : split(Groups[2], ';')) {
                Folder.consume_front("$(ProjectDir)");
                S.Hints.push_back(
                    realPath("./" + withSlashes(Folder), S.Directory));
              }
            });
  if (Text.contains("<GenerateRelocatableDeviceCode>true"))
    S.Words.emplace_back("-rdc=true");
  if (Text.contains("<LanguageStandard>stdcpp20"))
    S.Words.emplace_back("-std=c++20");
  return {std::move(S)};
}

/// Takes the literals. A macro in a line that an "if" governs is undecided.
static std::vector<Statement> readSetupScript(StringRef Path, StringRef Text) {
  Statement S{Path.str(), sys::path::parent_path(Path).str(), {}, {}};
  const Regex Branch("^(if|elif|else|for|while|except)[ :(].*:$|^else:$");
  std::string Plain, Governed;
  size_t BranchIndent = StringRef::npos;
  for (const StringRef Line : split(Text, '\n')) {
    const StringRef Code = Line.split('#').first.trim();
    const size_t Indent = Line.size() - Line.ltrim().size();
    if (Code.empty() ||
        (BranchIndent != StringRef::npos && Indent > BranchIndent)) {
      Governed += Code.str() + "\n";
      continue;
    }
    BranchIndent = Branch.match(Code) && !Code.contains("__name__")
                       ? Indent
                       : StringRef::npos;
    if (!Code.contains("cxx") || Code.contains("nvcc"))
      (Code.contains(" if ") ? Governed : Plain) += Code.str() + "\n";
  }
  addMacrosOf(Governed, S.Undecided);
  eachMatch(R"(["']-D([A-Za-z0-9_]+)=([^"']*[{%]|["']))", Plain,
            [&](auto Groups) { S.Undecided.insert(Groups[1].str()); });
  eachMatch(R"(\(["']([A-Z0-9_]+)["'], *(None|["']))", Governed,
            [&](auto Groups) { S.Undecided.insert(Groups[1].str()); });
  eachMatch(R"(["'](-[DUI][^"'{%]+|--?std=[^"'{%]+|--e[a-z-]+|-rdc=true)["'])",
            Plain, [&](auto Groups) { S.Words.push_back(Groups[1].str()); });
  eachMatch(R"(define_macros[^[]*\[([^]]*))", Plain, [&](auto List) {
    eachMatch(R"(\(["']([A-Za-z0-9_]+)["'], *(None|["']?([^"')]*)["']?)\))",
              List[1], [&](auto Groups) {
                S.Words.push_back(
                    "-D" + Groups[1].str() +
                    (Groups[2] == "None" ? "" : "=" + Groups[3].str()));
              });
  });
  eachMatch(R"(include_dirs[^[]*\[([^]]*))", Plain, [&](auto List) {
    // The texts of one call, as to os.path.join, are parts of one path.
    eachMatch(R"(\([^()]*\)|["'][^"']+["'])", List[1], [&](auto Item) {
      SmallString<128> Folder(S.Directory);
      eachMatch(R"(["']([^"']+)["'])", Item[0],
                [&](auto Part) { sys::path::append(Folder, Part[1]); });
      S.Hints.push_back(realPath(Folder));
    });
  });
  if (Text.contains("CUDAExtension"))
    S.Words.emplace_back(TorchExtensionFlag);
  return {std::move(S)};
}

namespace {
/// In the order in which they are believed.
enum class Tool { CMake, Make, Python, Shell, VisualStudio, None };
} // namespace

static Tool toolOf(StringRef Path) {
  const std::string Lower = sys::path::filename(Path).lower();
  const StringRef Name = Lower;
  return Name == "cmakelists.txt"                             ? Tool::CMake
         : Name.contains("makefile") || Name.ends_with(".mk") ? Tool::Make
         : Name == "setup.py"                                 ? Tool::Python
         : Name.ends_with(".sh")                              ? Tool::Shell
         : Name.ends_with(".vcxproj") ? Tool::VisualStudio
                                      : Tool::None;
}

std::optional<StringRef> reachOfBuildFile(StringRef Path) {
  const Tool Reads = toolOf(Path);
  // A script that has lost its nvcc command gave flags until then.
  if (Reads == Tool::Make || Reads == Tool::Python || Reads == Tool::Shell)
    return sys::path::parent_path(Path);
  // A CMake target hands its folders on, and a project of Visual Studio's may
  // name any file.
  return Reads == Tool::None ? std::nullopt : std::optional<StringRef>("/");
}

/// Takes the marks out of the words of \p S, and notes the macros that had one.
static void settle(Statement &S) {
  std::vector<std::string> Words;
  for (const std::string &Word : std::exchange(S.Words, {}))
    if (!Words.empty() &&
        is_contained({"-D", "-U", "-I"}, unmarked(Words.back())))
      Words.back() = unmarked(Words.back()) + Word;
    else if (!Word.empty())
      Words.push_back(Word);
  for (const std::string &Given : Words) {
    std::string Word = unmarked(Given);
    if (!isDecided(Given))
      addMacrosOf(Word, S.Undecided);
    const size_t At = Word.rfind(UnknownValue);
    // The end of a folder's path may still tell two headers apart.
    if (StringRef(Word).starts_with("-I") && At != std::string::npos &&
        Word.size() > At + 2)
      S.Hints.push_back(
          StringRef(Word).substr(At + 1).ltrim("./").rtrim('/').str());
    // A text that is not known is as good as any other.
    if (StringRef(Word).starts_with("-D") && Word.back() == '"' &&
        Word.find('"') < Word.find(UnknownValue))
      erase(Word, UnknownValue);
    // A flag before it may need a value, so something must take its place.
    S.Words.push_back(
        isDecided(Word) && !StringRef(Given).contains(Perhaps) ? Word : "-w");
  }
}

BuildFiles::BuildFiles(const Repository &Files) : Files(Files) {
  for (const StringRef File : Files.files())
    if (const Tool Reads = toolOf(File); Reads != Tool::None) {
      ByFolder[sys::path::parent_path(File)].push_back(File);
      if (Reads == Tool::VisualStudio)
        Projects.push_back(File);
    }
  for (auto &Each : ByFolder)
    sort(Each.second, [](auto A, auto B) {
      return std::pair(toolOf(A), A) < std::pair(toolOf(B), B);
    });
}

const std::vector<Statement> &BuildFiles::statementsOf(StringRef Path) {
  const auto [Entry, IsNew] = Known.try_emplace(Path);
  if (!IsNew)
    return Entry->second;
  const std::string Content = textOf(Path);
  const StringRef Text = withoutMark(Content);
  const Tool Reads = toolOf(Path);
  if (realPath(Path) != Path)
    Included.insert(realPath(Path));
  Entry->second =
      Reads == Tool::Make     ? readMakefile(Path, Text, Files.top(), Included)
      : Reads == Tool::Python ? readSetupScript(Path, Text)
      : Reads == Tool::Shell
          ? readShellScript(Path, Text)
          : readVisualStudio(Path, withSheets(Path, Text, Included));
  for_each(Entry->second, settle);
  return Entry->second;
}

const CMakeProject &BuildFiles::cmake() {
  if (CMake)
    return *CMake;
  std::vector<StringRef> Folders;
  for (const auto &Each : ByFolder)
    if (toolOf(Each.second.front()) == Tool::CMake)
      Folders.push_back(Each.first());
  sort(Folders,
       [](StringRef A, StringRef B) { return A.str() + "/" < B.str() + "/"; });
  CMakeProject &Read = CMake.emplace(readCMakeProject(Folders, Included));
  for_each(Read.Targets, settle);
  for_each(Read.Additions, settle);
  for (auto &Each : Read.Folders)
    settle(Each.second);
  for (const Statement &S : Read.Targets)
    for (const StringRef Source : S.Sources)
      if (!Source.contains('*'))
        TargetOf.try_emplace(Source, &S);
      else if (Globbing.empty() || Globbing.back() != &S)
        Globbing.push_back(&S);
  return Read;
}

constexpr size_t ByName = ~size_t{0};

/// How well \p S fits \p Source: ByName, the length of a pattern, or 0.
static size_t fitOf(const Statement &S, StringRef Source) {
  size_t Best = 0;
  for (const StringRef Pattern : S.Sources) {
    StringRef Middle = Source;
    const StringRef End = Pattern.rsplit('*').second;
    if (Source.equals_insensitive(Pattern))
      return ByName;
    if (Pattern.contains('*') &&
        Middle.consume_front(Pattern.split('*').first) &&
        Middle.consume_back(End) &&
        (Pattern.contains("**") || !Middle.contains('/')))
      Best = std::max(Best, End.starts_with("/") ? ByName : Pattern.size());
  }
  return Best;
}

/// The nearest command for this very file, or else the nearest that may be. One
/// with no flags at all gives way to any other.
const Statement *BuildFiles::commandFor(StringRef Source) {
  const CMakeProject &Lists = cmake();
  const Statement *Target = TargetOf.lookup(Source), *Nearest = nullptr;
  for (const Statement *S : Globbing)
    if (!Target && fitOf(*S, Source))
      Target = S;
  std::vector<StringRef> Paths;
  for (StringRef Folder = sys::path::parent_path(Source);
       isInside(Folder, Files.top()) && !Folder.empty();
       Folder = sys::path::parent_path(Folder))
    copy_if(ByFolder.lookup(Folder), std::back_inserter(Paths),
            [](StringRef Path) { return toolOf(Path) != Tool::VisualStudio; });
  append_range(Paths, Projects);
  for (const StringRef Path : Paths) {
    if (toolOf(Path) == Tool::CMake) {
      if (Target && !Target->Words.empty())
        return Target;
      const Statement &Own = Lists.Folders.at(sys::path::parent_path(Path));
      if (!Nearest && !Target && !Own.Words.empty())
        Nearest = &Own;
      continue;
    }
    const Statement *Best = nullptr;
    for (const Statement &S : statementsOf(Path))
      if (const size_t Fit = fitOf(S, Source);
          Best ? Fit == ByName || Fit > fitOf(*Best, Source)
               : Fit || S.Sources.empty())
        Best = &S;
    if (Best && fitOf(*Best, Source) == ByName)
      return Best;
    Nearest = Nearest ? Nearest : Best;
  }
  return Nearest && (!Target || Target->Words.empty()) ? Nearest : Target;
}

std::set<std::string> BuildFiles::macrosAround(StringRef Source) {
  std::set<std::string> Names = cmake().Macros;
  for (StringRef Folder = sys::path::parent_path(Source);
       isInside(Folder, Files.top()) && !Folder.empty();
       Folder = sys::path::parent_path(Folder))
    for (const StringRef Path : ByFolder.lookup(Folder)) {
      const auto [Entry, IsNew] = MacrosOf.try_emplace(Path);
      if (IsNew && toolOf(Path) != Tool::CMake)
        addMacrosOf(textOf(Path), Entry->second);
      Names.insert(Entry->second.begin(), Entry->second.end());
    }
  return Names;
}

std::vector<const Statement *> BuildFiles::about(StringRef Source) {
  std::vector<const Statement *> Found;
  if (const Statement *Command = commandFor(Source))
    Found.push_back(Command);
  for (const Statement &S : cmake().Additions)
    if (fitOf(S, Source))
      Found.push_back(&S);
  return Found;
}

} // namespace cusym
