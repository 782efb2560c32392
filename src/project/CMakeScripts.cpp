// Reads the macros, folders and flags that a project's CMake files give. It
// goes through each file once, in order. It calls no function, repeats no loop,
// and decides only a condition that is one variable; see Doubts.h for the rest.
#include "project/BuildFiles.h"
#include "project/CMakeSyntax.h"
#include "project/Doubts.h"
#include "support/Files.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/Path.h"
#include <set>

using namespace llvm;

namespace cusym {
namespace {

using WordList = std::vector<std::string>;

/// In place of a mark: the commands surely run, or surely do not.
constexpr char Surely = 0, Never = '\4';

/// What holds in one folder, and passes to those that it adds.
struct FolderScope {
  std::string Directory;
  StringMap<std::string> Values;
  WordList Flags;
  /// What it sets with PARENT_SCOPE.
  std::map<std::string, std::string> ForParent = {};
};

struct CMakeTarget {
  std::string Directory;
  /// The second list is for those that link with it.
  WordList Flags, Offered, Links, Sources;
  /// The blocks in which it is made. Where it exists, those have run.
  std::vector<size_t> Blocks;
};

struct CMakeBlock {
  size_t Number;
  /// Whether the present branch runs, and whether an earlier one did.
  char Runs, Earlier;
};

class ListsReader {
public:
  ListsReader(CMakeProject &Out, StringSet<> &Included)
      : Out(Out), Included(Included) {}

  /// Reads \p Folder, unless an add_subdirectory has led there.
  void readFolder(StringRef Folder) {
    StringRef Above = Folder;
    while (!Above.empty() && !Folders.count(Above.str()))
      Above = sys::path::parent_path(Above);
    if (Above.empty()) {
      Here = {"", presetValues((Folder + "/CMakePresets.json").str()), {}};
      Included.insert((Folder + "/CMakePresets.json").str());
      Here.Values["CMAKE_SOURCE_DIR"] = Here.Values["PROJECT_SOURCE_DIR"] =
          Folder;
      for (const char *Name :
           {"CMAKE_CUDA_FLAGS", "CUDA_NVCC_FLAGS", "CMAKE_MODULE_PATH"})
        Here.Values.try_emplace(Name);
      for (const char *Name : {"UNIX", "CUDA_FOUND", "CUDAToolkit_FOUND"})
        Here.Values[Name] = "ON";
      for (const char *Name : {"WIN32", "MSVC", "APPLE"})
        Here.Values[Name] = "OFF";
    } else if (Above != Folder) {
      Here = Folders[Above.str()];
    }
    enter(Folder.str());
  }

  void finish() {
    std::map<std::string, WordList> OfUnknownSources;
    for (const CMakeTarget &T : AllTargets) {
      WordList Flags = T.Flags;
      std::set<const CMakeTarget *> Seen{&T};
      addOffered(T, Surely, Seen, Flags);
      for (const std::string &Flag : Flags)
        if (T.Sources.empty() || !all_of(T.Sources, isDecided))
          OfUnknownSources[T.Directory].push_back(marked(Flag, Likely));
      Statement S = statementFor(T.Directory, Flags);
      copy_if(T.Sources, std::back_inserter(S.Sources), isDecided);
      if (!S.Sources.empty())
        Out.Targets.push_back(std::move(S));
    }
    for (auto &[Folder, Scope] : Folders) {
      Out.Folders[Folder] = statementFor(Folder, OfUnknownSources[Folder]);
      Out.Values[Folder] = std::move(Scope.Values);
    }
  }

private:
  void enter(const std::string &Folder) {
    if (!Folders.try_emplace(Folder).second)
      return;
    FolderScope Outer = Here;
    Here.ForParent.clear();
    std::vector<CMakeBlock> OuterBlocks = std::exchange(Blocks, {});
    Here.Directory = Here.Values["CMAKE_CURRENT_SOURCE_DIR"] = Folder;
    readFile(Folder + "/CMakeLists.txt");
    for (const auto &[Name, Value] : std::exchange(Here.ForParent, {}))
      Outer.Values[Name] = Value;
    Folders[Folder] = std::exchange(Here, std::move(Outer));
    Blocks = std::move(OuterBlocks);
  }

  void readFile(const std::string &Path) {
    if (!Visited.emplace(Here.Directory, Path).second)
      return;
    Included.insert(realPath(Path));
    const std::vector<CMakeCommand> Commands =
        cmakeCommands(withoutMark(textOf(Path)));
    const size_t Depth = Blocks.size();
    for (const auto &[I, Each] : enumerate(Commands)) {
      Here.Values["CMAKE_CURRENT_LIST_DIR"] = sys::path::parent_path(Path);
      const WordList Words = cmakeWords(Each.Arguments, Here.Values);
      addMacrosOf(join(Words, " "), Out.Macros);
      if (!steer(Each.Name, Words, ArrayRef(Commands).drop_front(I + 1),
                 Depth) &&
          !Words.empty())
        perform(Each.Name, Words[0], ArrayRef(Words).drop_front());
    }
    Blocks.resize(Depth);
  }

  static bool opens(StringRef Name) {
    return is_contained(
        {"if", "foreach", "while", "function", "macro", "block"}, Name);
  }

  /// CUDA files are being checked, so the branch that \p Rest begins is Likely
  /// if it turns CUDA on, and Perhaps runs if it builds one of them.
  static char needOf(ArrayRef<CMakeCommand> Rest) {
    char Need = Never;
    int Depth = 0;
    for (const auto &[Name, Arguments] : Rest) {
      Depth += opens(Name) - StringRef(Name).starts_with("end");
      if (Depth < 0 || (Depth == 0 && StringRef(Name).starts_with("else")))
        break;
      if (StringRef(Name).starts_with("cuda_add_") ||
          ((Name == "enable_language" || Name == "find_package" ||
            Name == "project") &&
           StringRef(Arguments).contains("CUDA")))
        return Likely;
      if (StringRef(Arguments).contains(".cu"))
        Need = Perhaps;
    }
    return Need;
  }

  /// Whether the branch with the condition \p Words runs, if none before it
  /// has.
  char decide(ArrayRef<std::string> Words, ArrayRef<CMakeCommand> Rest) {
    const bool IsNegated = !Words.empty() && Words[0] == "NOT";
    const std::string Name = Words.size() == 1U + IsNegated ? Words.back() : "";
    const auto Value = Here.Values.find(Name);
    const bool IsKnown = Value != Here.Values.end();
    const bool Holds = IsKnown && isOn(unmarked(Value->second)) != IsNegated;
    if (IsKnown && isDecided(Value->second) &&
        (Holds || is_contained({"UNIX", "WIN32", "MSVC", "APPLE"}, Name)))
      return Holds ? Surely : Never;
    const char Need = needOf(Rest);
    if (Need != Never && !Name.empty() && !IsNegated && !Holds)
      Here.Values[Name] = marked(Need == Likely ? "ON" : "OFF", Likely);
    if (Need == Likely || (Holds && unmarked(Value->second) == "ON" &&
                           !StringRef(Value->second).contains(Perhaps)))
      return Likely;
    return Need == Never && IsKnown && isDecided(Value->second) ? Never
                                                                : Perhaps;
  }

  /// Follows the command \p Name if it opens, continues or closes a block.
  bool steer(StringRef Name, ArrayRef<std::string> Words,
             ArrayRef<CMakeCommand> Rest, size_t Depth) {
    if (opens(Name)) {
      const char Runs = runs() == Never ? Never
                        : Name == "if"  ? decide(Words, Rest)
                                        : Perhaps;
      Blocks.push_back({++BlockCount, Runs, Runs});
      // The variable of a loop, and the parameters of a function.
      for (const std::string &Word : Name == "foreach" ? Words.take_front()
                                     : Name == "function" || Name == "macro"
                                         ? Words
                                         : ArrayRef<std::string>())
        Here.Values.erase(Word);
    } else if (Name.starts_with("else") && Blocks.size() > Depth) {
      const char Earlier = Blocks.back().Earlier;
      const char Own = Earlier == Surely ? Never
                       : Name == "else"  ? Surely
                                         : decide(Words, Rest);
      if (Earlier == Never)
        Blocks.back() = {++BlockCount, Own, Own};
      else
        Blocks.back() = {++BlockCount, Own == Never ? Never : Perhaps, Earlier};
    } else if (Name.starts_with("end") && Blocks.size() > Depth) {
      Blocks.pop_back();
    } else {
      return false;
    }
    return true;
  }

  /// Whether the present command runs, given that the blocks \p Known do.
  char runs(ArrayRef<size_t> Known = {}) const {
    for (const char Doubt : {Never, Perhaps, Likely})
      for (const CMakeBlock &B : Blocks)
        if (B.Runs == Doubt && !is_contained(Known, B.Number))
          return Doubt;
    return Surely;
  }

  void assign(const std::string &Name, const std::string &Text) {
    if (runs() == Surely)
      Here.Values[Name] = Text;
    else if (runs() == Perhaps)
      perhapsAssign(Here.Values, Name, Text);
    else if (const std::string Old = std::exchange(Here.Values[Name], Text);
             !Old.empty())
      perhapsAssign(Here.Values, Name, Old);
    else
      Here.Values[Name] = marked(Text, Likely);
  }

  /// \p Word as a path. An unknown start of it fits any folder.
  std::string pathOf(StringRef Word) const {
    const std::string Plain = unmarked(Word);
    const StringRef End = StringRef(Plain).rsplit(UnknownValue).second;
    if (isDecided(Plain))
      return realPath(Plain, Here.Directory);
    return End.starts_with("/") ? ("**" + End).str() : Plain;
  }

  void addSources(ArrayRef<std::string> Words, WordList &Sources) const {
    for (const std::string &Word : Words)
      if (const std::string Path = pathOf(Word); isSourceOrHeader(Path) ||
                                                 !isDecided(Path) ||
                                                 StringRef(Path).contains('*'))
        Sources.push_back(Path);
  }

  /// Adds the flags that the command \p Name, without "target_" or "add_",
  /// makes of \p Items.
  void addFlags(StringRef Name, ArrayRef<std::string> Items, char Mark,
                WordList &Own, WordList &Offered) {
    StringRef Scope = "PRIVATE";
    for (StringRef Item : Items) {
      if (is_contained({"PUBLIC", "PRIVATE", "INTERFACE"}, Item))
        Scope = Item;
      if (is_contained(
              {"PUBLIC", "PRIVATE", "INTERFACE", "SYSTEM", "BEFORE", "AFTER"},
              Item))
        continue;
      const std::string Joined = join(split(Item, "-D "), "-D");
      Item = Joined;
      Item.consume_front("SHELL:");
      // A word that was in quotes may be a list, or hold several flags.
      for (const StringRef Each :
           split(Item, Item.contains('"') ? '\0' : ' ')) {
        std::string Flag = Each.str();
        if (Name == "include_directories" && !Each.empty())
          Flag = "-I" + (isDecided(unmarked(Each)) ? pathOf(Each) : Flag);
        else if (Name == "compile_definitions" && !Each.starts_with("-D"))
          Flag = Each.empty() ? "" : "-D" + Flag;
        else if (Name == "compile_features")
          Flag = standardOf(unmarked(Each.rsplit("_std_").second));
        if (Flag.empty())
          continue;
        if (Scope != "PRIVATE" && Name == "include_directories")
          Out.Exports.push_back(Flag.substr(2));
        addMacrosOf(Flag, Out.Macros);
        if (Mark)
          Flag += Name == "include_directories" ? Likely : Mark;
        if (Scope != "INTERFACE")
          Own.push_back(Flag);
        if (Scope != "PRIVATE")
          Offered.push_back(Flag);
      }
    }
  }

  /// An older standard is parsed as cusym's own.
  static std::string standardOf(StringRef Year) {
    return Year == "20" || Year == "23" ? "-std=c++20" : "";
  }

  void addProperties(ArrayRef<std::string> Words, char Mark, WordList &Flags) {
    for (const auto &[I, Name] : enumerate(Words.drop_back(!Words.empty()))) {
      const std::string Value = unmarked(Words[I + 1]);
      if (Name == "CUDA_SEPARABLE_COMPILATION" && isOn(Value))
        Flags.emplace_back("-rdc=true");
      else if (Name == "LANGUAGE" && Value == "CUDA")
        Flags.insert(Flags.end(), {"-x", "cu"});
      else if (Name == "CUDA_STANDARD" || Name == "CXX_STANDARD")
        Flags.push_back(standardOf(Value));
      else if (Name == "COMPILE_DEFINITIONS" || Name == "COMPILE_OPTIONS" ||
               Name == "COMPILE_FLAGS")
        addFlags(StringRef(Name).lower(), Words[I + 1], Mark, Flags, Flags);
    }
  }

  /// A command about a target that is not known may be about any.
  void performOnTarget(StringRef Name, const std::string &Target,
                       ArrayRef<std::string> Rest) {
    CMakeTarget Any;
    CMakeTarget *Found = isDecided(Target) ? Targets.lookup(Target) : nullptr;
    CMakeTarget &T = Found ? *Found : Any;
    const char Mark = Found ? runs(T.Blocks) : Perhaps;
    if (Name == "properties")
      addProperties(Rest, Mark, T.Flags);
    else if (Name == "sources")
      addSources(Rest, T.Sources);
    else if (Name.starts_with("compile_") || Name == "include_directories")
      addFlags(Name, Rest, Mark, T.Flags, T.Offered);
    for (const std::string &Word : Rest)
      if (Name == "link_libraries")
        T.Links.push_back(marked(Word, Mark));
    append_range(Any.Flags, Any.Offered);
    if (!Any.Flags.empty())
      Out.Additions.push_back({Here.Directory + "/CMakeLists.txt",
                               Here.Directory,
                               Any.Flags,
                               {Here.Values["PROJECT_SOURCE_DIR"] + "/**"}});
  }

  void include(const std::string &Name) {
    WordList Candidates{pathOf(Name)};
    for (const std::string &Folder :
         cmakeWords("${CMAKE_MODULE_PATH}", Here.Values))
      Candidates.push_back(pathOf(Folder + "/" + Name + ".cmake"));
    for (const std::string &File : Candidates)
      if (sys::fs::is_regular_file(File))
        return readFile(File);
  }

  /// Follows the command \p Name if it is about variables.
  bool setVariable(StringRef Name, const std::string &First,
                   ArrayRef<std::string> Rest) {
    if (Name == "project") {
      Here.Values["PROJECT_NAME"] = First;
      Here.Values["PROJECT_SOURCE_DIR"] = Here.Values[First + "_SOURCE_DIR"] =
          Here.Directory;
    } else if (Name == "option") {
      if (!Here.Values.contains(First))
        assign(First, Rest.size() > 1 ? Rest.back() : "OFF");
    } else if (Name == "set" && runs() == Surely &&
               is_contained(Rest, "PARENT_SCOPE")) {
      Here.ForParent[First] = join(Rest.drop_back(), " ");
    } else if (Name == "set") {
      if (!is_contained(Rest, "CACHE") || is_contained(Rest, "FORCE") ||
          Here.Values.lookup(First).empty())
        assign(First, join(Rest.take_until([](StringRef Word) {
                 return Word == "CACHE" || Word == "PARENT_SCOPE";
               }),
                           " "));
    } else if (First == "APPEND" && !Rest.empty() && Name != "file") {
      Here.Values[Rest[0]] +=
          " " + marked(join(Rest.drop_front(), " "), runs());
    } else if (Name == "file" && StringRef(First).starts_with("GLOB") &&
               !Rest.empty()) {
      // A pattern stands for the files that it finds.
      WordList Patterns;
      addSources(Rest.drop_front(), Patterns);
      for (std::string &Each : Patterns)
        if (First == "GLOB_RECURSE" && StringRef(Each).contains('*'))
          Each.insert(Each.find('*'), "*");
      assign(Rest[0], join(Patterns, " "));
    } else if (is_contained({"list", "string", "math", "execute_process"},
                            Name)) {
      for (const std::string &Word : Rest)
        if (const auto It = Here.Values.find(Word); It != Here.Values.end())
          It->second = marked(It->second, Likely);
    } else {
      return false;
    }
    return true;
  }

  void perform(StringRef Name, const std::string &First,
               ArrayRef<std::string> Rest) {
    // The files there are checked even if a plain configuration leaves them
    // out.
    if (Name == "add_subdirectory" &&
        sys::fs::exists(pathOf(First) + "/CMakeLists.txt"))
      return enter(pathOf(First));
    if (runs() == Never || setVariable(Name, First, Rest))
      return;
    WordList All{First};
    append_range(All, Rest);
    // The old FindCUDA module defines this macro for each file that it
    // compiles.
    if (Name.consume_front("cuda_") &&
        (Name.starts_with("add_") || Name.starts_with("compile")))
      Out.Additions.push_back({Here.Directory + "/CMakeLists.txt",
                               Here.Directory,
                               {"-DNVCC"},
                               {Here.Directory + "/**.cu"}});
    if (Name == "include") {
      include(First);
    } else if (Name == "configure_file" && !Rest.empty() && isHeader(Rest[0])) {
      Out.Headers.push_back(configure(pathOf(First), Rest[0], Here.Values));
    } else if (Name == "add_library" && Rest.size() == 2 &&
               Rest[0] == "ALIAS") {
      Targets[First] = Targets.lookup(Rest[1]);
    } else if (Name == "add_executable" || Name == "add_library") {
      CMakeTarget &T = AllTargets.emplace_back();
      Targets[First] = &T;
      T.Directory = Here.Directory;
      addSources(Rest, T.Sources);
      if (const auto *Options = find(Rest, "OPTIONS"); Options != Rest.end())
        T.Flags.assign(std::next(Options), Rest.end());
      for (const CMakeBlock &B : Blocks)
        T.Blocks.push_back(B.Number);
    } else if (Name.consume_front("target_")) {
      performOnTarget(Name, First, Rest);
    } else if (Name == "set_target_properties") {
      for (const std::string &Target : ArrayRef(All).take_until(
               [](StringRef W) { return W == "PROPERTIES"; }))
        performOnTarget("properties", Target, Rest);
    } else if (Name == "set_property" && First == "TARGET" && !Rest.empty()) {
      performOnTarget("properties", Rest[0], Rest);
    } else if (Name == "set_source_files_properties" || First == "SOURCE") {
      Statement S{Here.Directory + "/CMakeLists.txt", Here.Directory, {}, {}};
      addSources(All, S.Sources);
      addProperties(Rest, runs(), S.Words);
      Out.Additions.push_back(std::move(S));
    } else if (Name == "include_directories" || Name == "add_definitions" ||
               Name.starts_with("add_compile_")) {
      Name.consume_front("add_");
      addFlags(Name, All, runs(), Here.Flags, Here.Flags);
    }
  }

  /// Adds the flags that \p T gets from the targets that it links with.
  void addOffered(const CMakeTarget &T, char Mark,
                  std::set<const CMakeTarget *> &Seen, WordList &Flags) const {
    for (const std::string &Name : T.Links)
      if (const CMakeTarget *Other = Targets.lookup(unmarked(Name));
          Other && Seen.insert(Other).second) {
        const char Own = isDecided(Name) ? Mark : Perhaps;
        for (const std::string &Flag : Other->Offered)
          Flags.push_back(Own ? Flag + Own : Flag);
        // Whether a link is private is not kept.
        addOffered(*Other, Own ? Own : Likely, Seen, Flags);
      }
  }

  Statement statementFor(const std::string &Folder, const WordList &Own) {
    const FolderScope &In = Folders[Folder];
    Statement S{Folder + "/CMakeLists.txt", Folder, In.Flags, {}};
    append_range(S.Words, cmakeWords("${CMAKE_CUDA_FLAGS} ${CUDA_NVCC_FLAGS}",
                                     In.Values));
    for (const char *Name : {"CMAKE_CUDA_STANDARD", "CMAKE_CXX_STANDARD"})
      S.Words.push_back(standardOf(unmarked(In.Values.lookup(Name))));
    for (const char *Name :
         {"CMAKE_CUDA_SEPARABLE_COMPILATION", "CUDA_SEPARABLE_COMPILATION"})
      if (isOn(unmarked(In.Values.lookup(Name))))
        S.Words.emplace_back("-rdc=true");
    // The type of build is the user's choice.
    for (const char *Type : {"DEBUG", "RELEASE", "RELWITHDEBINFO"})
      addMacrosOf(In.Values.lookup(std::string("CMAKE_CUDA_FLAGS_") + Type),
                  S.Undecided);
    append_range(S.Words, Own);
    return S;
  }

  CMakeProject &Out;
  StringSet<> &Included;
  FolderScope Here;
  /// Each as it is at the end of its CMakeLists.txt.
  std::map<std::string, FolderScope> Folders;
  std::deque<CMakeTarget> AllTargets;
  StringMap<CMakeTarget *> Targets;
  std::vector<CMakeBlock> Blocks;
  size_t BlockCount = 0;
  /// The files that each folder has read.
  std::set<std::pair<std::string, std::string>> Visited;
};

} // namespace

CMakeProject readCMakeProject(ArrayRef<StringRef> Folders,
                              StringSet<> &Included) {
  CMakeProject Out;
  for (ArrayRef<StringRef> Rest = Folders; !Rest.empty();) {
    ListsReader Reader(Out, Included);
    const StringRef Top = Rest.front();
    for (; !Rest.empty() && isInside(Rest.front(), Top);
         Rest = Rest.drop_front())
      Reader.readFolder(Rest.front());
    Reader.finish();
  }
  return Out;
}

} // namespace cusym
