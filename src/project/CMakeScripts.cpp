// Reads the macros, folders and flags that a CMakeLists.txt gives.
#include "project/BuildFiles.h"
#include "project/Templates.h"
#include "support/Files.h"
#include "toolchain/Flags.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/Path.h"

using namespace llvm;

namespace cusym {
namespace {

class ListsReader {
public:
  ListsReader(StringRef Path, StringRef Top)
      : General{Path.str(), sys::path::parent_path(Path).str(), {}, {}} {
    Values["CMAKE_CURRENT_SOURCE_DIR"] = Values["CMAKE_CURRENT_LIST_DIR"] =
        General.Directory;
    Values["CMAKE_SOURCE_DIR"] = Values["PROJECT_SOURCE_DIR"] = Top;
    Values["CMAKE_CUDA_FLAGS"] = Values["CUDA_NVCC_FLAGS"] = "";
  }

  std::vector<Statement> read(StringRef Text) {
    std::string Code;
    for (const StringRef Line : split(Text, '\n'))
      Code += Line.split('#').first.str() + " ";
    for (StringRef Rest = Code; Rest.contains('(');) {
      const auto [Name, Tail] = Rest.split('(');
      size_t Length = 0;
      for (int Open = 1; Open > 0 && Length < Tail.size(); ++Length)
        Open += (Tail[Length] == '(') - (Tail[Length] == ')');
      perform(Name.trim().lower(), argumentsOf(Tail.take_front(Length - 1)));
      Rest = Tail.substr(Length);
    }
    for (const StringRef Name : {"CMAKE_CUDA_FLAGS", "CUDA_NVCC_FLAGS"})
      append_range(General.Words, argumentsOf(Values[Name]));
    for (const StringRef Name : {"CMAKE_CUDA_STANDARD", "CMAKE_CXX_STANDARD"})
      if (Values.lookup(Name) == "20" || Values.lookup(Name) == "23")
        General.Words.emplace_back("-std=c++20");
    for (const StringRef Name :
         {"CMAKE_CUDA_SEPARABLE_COMPILATION", "CUDA_SEPARABLE_COMPILATION"})
      if (isOn(Values.lookup(Name)))
        General.Words.emplace_back("-rdc=true");
    General.Values = Values;
    std::vector<Statement> All{General};
    append_range(All, Particular);
    for (const std::string &Target : TargetOrder)
      if (!Targets[Target].Words.empty())
        All.push_back(Targets[Target]);
    return All;
  }

private:
  /// CMake keeps the quotes inside an argument, as in NAME="x".
  static std::string withQuotesKept(StringRef Text) {
    std::string Kept;
    for (size_t Open; (Open = Text.find('"')) != StringRef::npos;) {
      size_t Close = Open + 1;
      for (; Close < Text.size() && Text[Close] != '"'; ++Close)
        Close += Text[Close] == '\\';
      const StringRef Mark = Open > 0 && Text[Open - 1] == '=' ? "'" : "";
      Kept +=
          (Text.take_front(Open) + Mark + Text.slice(Open, Close + 1) + Mark)
              .str();
      Text = Text.substr(Close + 1);
    }
    return Kept + Text.str();
  }

  std::vector<std::string> argumentsOf(StringRef Text) {
    std::string Plain;
    for (size_t At; (At = Text.find("${")) != StringRef::npos;) {
      const auto [Name, Rest] = Text.substr(At + 2).split('}');
      const auto Value = Values.find(Name);
      Plain += Text.take_front(At).str() +
               (Value == Values.end() || Plain.size() > Mebibyte
                    ? std::string(1, UnknownValue)
                    : Value->second);
      Text = Rest;
    }
    Plain += Text;
    // NOLINTNEXTLINE(llvm-use-ranges): LLVM 19's llvm::replace is another one
    std::replace(Plain.begin(), Plain.end(), ';', ' ');
    std::vector<std::string> Words = splitCommand(withQuotesKept(Plain));
    for (std::string &Word : Words) {
      StringRef Inner = Word;
      if (Inner.consume_front("$<BUILD_INTERFACE:") ||
          Inner.consume_front("$<$<COMPILE_LANGUAGE:CUDA>:"))
        Word = Inner.rtrim('>').str();
      if (StringRef(Word).contains('$'))
        Word = UnknownValue;
    }
    return Words;
  }

  /// Whether a plain configuration takes the branch with these \p Words. One
  /// that asks for CUDA is taken, since its files are being checked.
  std::optional<bool> decide(ArrayRef<std::string> Words) const {
    const bool IsNegated = !Words.empty() && Words[0] == "NOT";
    if (Words.size() != 1U + IsNegated)
      return std::nullopt;
    const StringRef Name = Words.back();
    if (Name == "UNIX" || is_contained(split(Name, '_'), "CUDA"))
      return !IsNegated;
    if (is_contained({"WIN32", "MSVC", "APPLE"}, Name))
      return IsNegated;
    const auto Value = Values.find(Name);
    return Value == Values.end()
               ? std::nullopt
               : std::optional(isOn(Value->second) != IsNegated);
  }

  /// Follows the command \p Name if it opens, continues or closes a block.
  bool steer(StringRef Name, ArrayRef<std::string> Words) {
    if (is_contained({"if", "foreach", "while", "function", "macro"}, Name)) {
      const std::optional<bool> Holds =
          Name == "if" ? decide(Words) : std::nullopt;
      Blocks.push_back({Holds == true, Holds == false});
    } else if (Name.starts_with("else") && !Blocks.empty()) {
      const std::optional<bool> Holds = Name == "else" ? true : decide(Words);
      const bool IsNext = Blocks.back().NoneYet;
      Blocks.back() = {IsNext && Holds == true, IsNext && Holds == false};
    } else if (Name.starts_with("end") && !Blocks.empty()) {
      Blocks.pop_back();
    } else {
      return false;
    }
    return true;
  }

  static void add(Statement &S, StringRef Prefix, ArrayRef<std::string> Items) {
    for (StringRef Item : Items) {
      if (is_contained(
              {"PUBLIC", "PRIVATE", "INTERFACE", "SYSTEM", "BEFORE", "AFTER"},
              Item))
        continue;
      Item.consume_front(Prefix);
      S.Words.push_back((Prefix + Item).str());
    }
  }

  Statement &target(const std::string &Name) {
    const auto [Entry, IsNew] = Targets.try_emplace(
        Name, Statement{General.Origin, General.Directory, {}, {}});
    if (IsNew)
      TargetOrder.push_back(Name);
    return Entry->second;
  }

  void perform(StringRef Name, const std::vector<std::string> &Words) {
    if (steer(Name, Words) || Words.empty() ||
        any_of(Blocks, [](const Block &B) { return !B.IsTaken; }))
      return;
    const ArrayRef<std::string> Rest = ArrayRef(Words).drop_front();
    auto Sets = [&](StringRef Property) {
      const auto *At = find(Rest, Property);
      return Rest.end() - At > 1 ? StringRef(At[1]) : "";
    };
    auto NameSources = [&](Statement &S) {
      for (const StringRef Word : Words)
        if (isCudaSource(Word) || isCxxSource(Word))
          S.Sources.push_back(sys::path::filename(Word).str());
    };
    Name.consume_front("cuda_");
    if (Name == "target_include_directories" && !is_contained(Rest, "PRIVATE"))
      for (const StringRef Folder : Rest)
        General.Exports.push_back(realPath(Folder, General.Directory));
    if (Name == "project")
      Values["PROJECT_SOURCE_DIR"] = Values[Words[0] + "_SOURCE_DIR"] =
          General.Directory;
    else if (Name == "set")
      Values[Words[0]] = join(Rest.begin(), find(Rest, "CACHE"), " ");
    else if (Name == "option")
      Values.try_emplace(Words[0], Rest.size() > 1 ? Rest.back() : "OFF");
    else if (Words[0] == "APPEND" && !Rest.empty())
      Values[Rest[0]] += " " + join(Rest.drop_front(), " ");
    else if (Name == "add_definitions" || Name == "add_compile_options")
      add(General, "", Words);
    else if (Name == "add_compile_definitions")
      add(General, "-D", Words);
    else if (Name == "include_directories")
      add(General, "-I", Words);
    else if (Name == "target_include_directories")
      add(target(Words[0]), "-I", Rest);
    else if (Name == "target_compile_definitions")
      add(target(Words[0]), "-D", Rest);
    else if (Name == "target_compile_options")
      add(target(Words[0]), "", Rest);
    else if (Name == "add_executable" || Name == "add_library")
      none_of(Words, [](StringRef W) { return W.contains(UnknownValue); })
          ? NameSources(target(Words[0]))
          : void();
    else if (isOn(Sets("CUDA_SEPARABLE_COMPILATION")))
      add(General, "", {"-rdc=true"});
    else if (Sets("LANGUAGE") == "CUDA")
      NameSources(Particular.emplace_back(
          Statement{General.Origin, General.Directory, {"-x", "cu"}, {}}));
  }

  struct Block {
    /// Whether the present branch surely runs, and whether surely none has.
    bool IsTaken, NoneYet;
  };

  Statement General;
  std::vector<Statement> Particular;
  StringMap<Statement> Targets;
  std::vector<std::string> TargetOrder;
  StringMap<std::string> Values;
  std::vector<Block> Blocks;
};

} // namespace

std::vector<Statement> readCMakeLists(StringRef Path, StringRef Text,
                                      StringRef Top) {
  return ListsReader(Path, Top).read(Text);
}

} // namespace cusym
