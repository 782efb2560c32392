#include "project/BuildFiles.h"
#include "support/Files.h"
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

/// A project lists its settings for each configuration. Only the macros that
/// all of those for CUDA define are taken, less those that mean Windows.
static std::vector<Statement> readVisualStudio(StringRef Path, StringRef Text) {
  Statement S{Path.str(),
              sys::path::parent_path(Path).str(),
              {"-x", "cu", "-D__int64=long long"},
              {}};
  const std::string Unescaped = join(split(Text, "&quot;"), "\"");
  Text = Unescaped;
  eachMatch("<CudaCompile +Include=\"([^\"]+)\"", Text, [&](auto Groups) {
    S.Sources.push_back(realPath(withSlashes(Groups[1]), S.Directory));
  });
  if (S.Sources.empty())
    return {};
  std::optional<std::vector<StringRef>> Common;
  for (const StringRef Piece :
       drop_begin(split(Text, "<ItemDefinitionGroup"))) {
    if (!Piece.contains("<CudaCompile>") && Text.contains("<CudaCompile>"))
      continue;
    std::vector<StringRef> Macros;
    eachMatch("<(PreprocessorDefinitions|Defines)>([^<]*)",
              Piece.split("</ItemDefinitionGroup").first, [&](auto Groups) {
                for (const StringRef Macro : split(Groups[2], ';'))
                  if (!Common || is_contained(*Common, Macro.trim()))
                    Macros.push_back(Macro.trim());
              });
    if (Piece.contains("<PreprocessorDefinitions") ||
        Piece.contains("<Defines"))
      Common = std::move(Macros);
  }
  const Regex Windows("^_*(WIN|UNICODE|MBCS|CRT_|AFX)");
  for (const StringRef Macro : Common.value_or(std::vector<StringRef>()))
    if (!Macro.empty() && Macro.find_first_of("$%&") == StringRef::npos &&
        !Windows.match(Macro))
      S.Words.push_back("-D" + Macro.str());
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

/// Takes the literals of lines that no "if" governs.
static std::vector<Statement> readSetupScript(StringRef Path, StringRef Text) {
  Statement S{Path.str(), sys::path::parent_path(Path).str(), {}, {}};
  const Regex Branch("^(if|elif|else|for|while|except)[ :(].*:$|^else:$");
  std::string Plain;
  size_t BranchIndent = StringRef::npos;
  for (const StringRef Line : split(Text, '\n')) {
    const StringRef Code = Line.split('#').first.trim();
    const size_t Indent = Line.size() - Line.ltrim().size();
    if (Code.empty() ||
        (BranchIndent != StringRef::npos && Indent > BranchIndent))
      continue;
    BranchIndent = Branch.match(Code) && !Code.contains("__name__")
                       ? Indent
                       : StringRef::npos;
    if (!Code.contains(" if ") &&
        (!Code.contains("cxx") || Code.contains("nvcc")))
      Plain += Code.str() + "\n";
  }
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
  // PyTorch adds these to every extension's command.
  if (Text.contains("CUDAExtension"))
    S.Words.insert(S.Words.end(), {"-D__CUDA_NO_HALF_OPERATORS__",
                                   "-D__CUDA_NO_HALF_CONVERSIONS__",
                                   "-D__CUDA_NO_BFLOAT16_CONVERSIONS__",
                                   "-D__CUDA_NO_HALF2_OPERATORS__",
                                   "--expt-relaxed-constexpr"});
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

const std::vector<Statement> &BuildFiles::statementsOf(StringRef Path) {
  const auto [Entry, IsNew] = Known.try_emplace(Path);
  if (!IsNew)
    return Entry->second;
  const std::string Content =
      expectedToOptional(readText(Path, 4 * Mebibyte)).value_or("");
  const StringRef Text = withoutMark(Content);
  const Tool Reads = toolOf(Path);
  if (realPath(Path) != Path)
    Included.insert(realPath(Path));
  Entry->second = Reads == Tool::CMake ? readCMakeLists(Path, Text, Files.top())
                  : Reads == Tool::Make   ? readMakefile(Path, Text, Included)
                  : Reads == Tool::Python ? readSetupScript(Path, Text)
                  : Reads == Tool::Shell  ? readShellScript(Path, Text)
                                          : readVisualStudio(Path, Text);
  for (Statement &S : Entry->second)
    for (std::string &Word : S.Words)
      if (const size_t At = Word.rfind(UnknownValue); At != std::string::npos) {
        // The end of a folder's path may still tell two headers apart.
        if (StringRef(Word).starts_with("-I") && Word.size() > At + 2)
          S.Hints.push_back(
              StringRef(Word).substr(At + 1).ltrim("./").rtrim('/').str());
        // A text that is not known is as good as any other.
        if (StringRef(Word).starts_with("-D") && Word.back() == '"' &&
            Word.find('"') < Word.find(UnknownValue))
          erase(Word, UnknownValue);
        else
          Word = "-w";
      }
  return Entry->second;
}

const std::vector<std::string> &BuildFiles::exportedFolders() {
  if (Exported)
    return *Exported;
  std::vector<std::string> Folders;
  for (const StringRef File : Files.files())
    if (toolOf(File) == Tool::CMake)
      for (const Statement &S : statementsOf(File))
        append_range(Folders, S.Exports);
  return Exported.emplace(std::move(Folders));
}

std::vector<const Statement *> BuildFiles::about(StringRef Source) {
  if (!std::exchange(IsIndexed, true))
    for (const StringRef File : Files.files())
      if (const Tool Reads = toolOf(File); Reads != Tool::None)
        (Reads == Tool::VisualStudio ? Projects
                                     : ByFolder[sys::path::parent_path(File)])
            .push_back(File);
  auto Names = [&](const Statement &S) {
    return any_of(S.Sources, [&](StringRef Name) {
      return Source.equals_insensitive(Name) ||
             Source.ends_with(("/" + Name).str());
    });
  };
  std::vector<StringRef> Paths;
  for (StringRef Folder = sys::path::parent_path(Source);
       isInside(Folder, Files.top()) && !Folder.empty();
       Folder = sys::path::parent_path(Folder)) {
    std::vector<StringRef> Here = ByFolder.lookup(Folder);
    sort(Here, [](auto A, auto B) {
      return std::pair(toolOf(A), A) < std::pair(toolOf(B), B);
    });
    append_range(Paths, Here);
  }
  append_range(Paths, Projects);

  // CMake's statements add up from folder to folder. Of the other tools, the
  // nearest command for this very file is taken, or else the nearest for all.
  std::vector<const Statement *> Found;
  const Statement *General = nullptr;
  auto HasFlags = [&] {
    return any_of(Found, [](const Statement *S) { return !S->Words.empty(); });
  };
  for (const StringRef Path : Paths)
    for (const Statement &S : reverse(statementsOf(Path))) {
      if (toolOf(Path) == Tool::CMake) {
        if (!General && (S.Sources.empty() || Names(S)))
          Found.insert(Found.begin(), &S);
      } else if (!HasFlags() && Names(S)) {
        return {&S};
      } else if (!HasFlags() && S.Sources.empty() &&
                 (!General || General->Origin == S.Origin)) {
        General = &S;
      }
    }
  return General ? std::vector{General} : Found;
}

} // namespace cusym
