// Reads the nvcc commands of Makefiles and shell scripts.
#include "project/BuildFiles.h"
#include "project/Doubts.h"
#include "support/Files.h"
#include "toolchain/Flags.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/Path.h"
#include "llvm/Support/Regex.h"
#include "llvm/Support/SaveAndRestore.h"

using namespace llvm;

namespace cusym {

/// The lines of \p Text, with continued ones joined and comments dropped.
static std::vector<std::string> logicalLines(StringRef Text) {
  std::vector<std::string> Lines;
  bool Continues = false;
  for (StringRef Line : split(Text, '\n')) {
    if (!Continues)
      Lines.emplace_back();
    Line = Line.rtrim();
    Continues = Line.consume_back("\\");
    Lines.back() += Line.str() + " ";
  }
  for (std::string &Line : Lines)
    Line.resize(std::min(Line.find('#'), Line.size()));
  return Lines;
}

namespace {

/// The variables of a script, as a plain run with no arguments sets them.
class Script {
public:
  explicit Script(StringRef Path)
      : Path(Path), Directory(sys::path::parent_path(Path)) {
    Values["CURDIR"] = Values["PWD"] = Directory;
    Values["MAKE"] = "make";
  }

  void readMake(StringRef Text, StringSet<> &Included, unsigned Depth = 0) {
    static const Regex Assignment(
        "^(export +|override +)?([A-Za-z0-9_.-]+)[ \t]*([:?+!]*)=[ \t]*(.*)");
    std::string Rule;
    int Defining = 0;
    for (const std::string &Line : logicalLines(Text)) {
      const StringRef Code = StringRef(Line).trim();
      SmallVector<StringRef, 5> Parts;
      // The text of a "define" may become a rule for any file.
      if (Defining > 0)
        addMacrosOf(Code, InDefines);
      Defining += Code.starts_with("define ") - (Code == "endef");
      if (Code.empty() || branch(Code) || is_contained(Branches, Skipped))
        continue;
      if (Line[0] == '\t' && !Rule.empty()) {
        if (isSure())
          Recipes.emplace_back(Code, Rule);
      } else if (Assignment.match(Code, &Parts)) {
        assign(Parts[2], Parts[3], Parts[4]);
        if (Parts[1].starts_with("export"))
          Exported.insert(Parts[2]);
        Rule.clear();
      } else if (const auto [Verb, Name] = getToken(Code.ltrim("-s"));
                 Verb == "include" && Depth < 4) {
        const std::string File = realPath(expand(Name.trim()), Directory);
        Included.insert(File);
        readMake(textOf(File), Included, Depth + 1);
      } else if (Verb == "export") {
        for (const std::string &Each : splitCommand(Name))
          Exported.insert(Each);
      } else if (Assignment.match(Code.split(':').second.ltrim(), &Parts)) {
        // It holds only while certain targets are made.
        const SaveAndRestore Doubt(Branches, {Unsure});
        assign(Parts[2], Parts[3], Parts[4]);
      } else if (Code.contains(':')) {
        Rule = Code.split(':').second.str() + " ";
      }
    }
  }

  /// Takes the variables that \p Outer exports or passes, if it runs make in a
  /// folder.
  void inherit(Script &Outer) {
    for (const StringRef Recipe : make_first_range(Outer.Recipes)) {
      if (!Recipe.contains_insensitive("make") ||
          !(Recipe.contains("-C") || Recipe.contains("cd ")))
        continue;
      for (const StringRef Name : Outer.Exported.keys())
        Values[Name] = Outer.expand(Outer.Values.lookup(Name));
      for (const std::string &Word : splitCommand(Outer.expand(Recipe)))
        if (const auto [Name, Value] = StringRef(Word).split('=');
            !Value.empty())
          Passed[Name] = marked(Value, Likely);
    }
  }

  void readShell(StringRef Text) {
    static const Regex Assignment(
        "^(export +)?([A-Za-z0-9_]+)=([^ ]*|[\"'].*)$");
    for (const std::string &Line : logicalLines(Text)) {
      const StringRef Code = StringRef(Line).trim();
      const StringRef Verb = getToken(Code, " \t;").first;
      if (is_contained({"if", "case"}, Verb) && !Code.ends_with("fi"))
        Branches.push_back(Unsure);
      else if (is_contained({"fi", "esac"}, Verb) && !Branches.empty())
        Branches.pop_back();
      else if (SmallVector<StringRef, 4> Parts; Assignment.match(Code, &Parts))
        assign(Parts[2], ":", Parts[3].trim("\"'"));
      else if (isSure())
        Recipes.emplace_back(expand(Code), "");
    }
  }

  std::vector<Statement> statements() {
    std::vector<Statement> All;
    for (const auto &[Recipe, Needs] : Recipes) {
      const std::vector<std::string> Words = splitCommand(expand(Recipe));
      auto Compiler = find_if(Words, [](StringRef Word) {
        return isNvcc(Word) || isHipcc(unmarked(Word));
      });
      // Its path often comes from a search, which leaves the variable's name.
      if (Compiler == Words.end() &&
          getToken(Recipe).first.contains_insensitive("nvcc"))
        Compiler = Words.begin();
      if (Compiler == Words.end() || StringRef(Words[0]).ends_with("echo"))
        continue;
      Statement S{Path, Directory, {std::next(Compiler), Words.end()}, {}};
      bool IsGeneral = false;
      const std::vector<std::string> Inputs = splitCommand(expand(Needs));
      for (const StringRef Given : concat<const std::string>(Words, Inputs)) {
        const std::string Word = unmarked(Given);
        if (!isCudaSource(Word) && !isCxxSource(Word))
          continue;
        IsGeneral |= Word.find_first_of("%*\1") != StringRef::npos;
        if (!isDecided(Word))
          continue;
        const std::string File =
            join(split(realPath(Word, Directory), '%'), "**");
        // One that is not there is looked for along VPATH, or after a "cd".
        S.Sources.push_back(StringRef(File).contains('*') ||
                                    sys::fs::exists(File)
                                ? File
                                : "**/" + sys::path::filename(Word).str());
      }
      if (IsGeneral || (S.Sources.empty() &&
                        (is_contained(Words, "-c") ||
                         is_contained(Words, "-dc") || Recipes.size() == 1)))
        All.push_back({Path, Directory, S.Words, {}});
      if (!S.Sources.empty())
        All.push_back(std::move(S));
    }
    if (All.empty() && !InDefines.empty())
      All.push_back({Path, Directory, {}, {}});
    for (Statement &S : All)
      S.Undecided = InDefines;
    return All;
  }

private:
  enum Branch { Taken, Skipped, Unsure };

  bool isSure() const { return !is_contained(Branches, Unsure); }

  void assign(StringRef Name, StringRef How, StringRef Text) {
    if (How == "?" && Values.contains(Name))
      return;
    // A mark must stand on the words of the value, and not on its references.
    const std::string Value = How == "!" ? std::string(1, UnknownValue)
                              : How.contains(':') || !isSure() ? expand(Text)
                                                               : Text.str();
    if (How == "+")
      Values[Name] += " " + marked(Value, isSure() ? '\0' : Perhaps);
    else if (isSure())
      Values[Name] = Value;
    else
      perhapsAssign(Values, Name, Value);
  }

  /// A function of make's is not run. Its result may have the macros among its
  /// \p Arguments or, after a "-D" on its own, one for each of their words.
  static std::string resultOf(StringRef Arguments) {
    SmallVector<StringRef> Words;
    SplitString(Arguments, Words, " \t,%");
    std::string Result(1, UnknownValue);
    const StringRef Prefix = is_contained(Words, "-D") ? "-D" : "";
    for (const StringRef Word : Words)
      if (Word.starts_with("-D") == Prefix.empty())
        Result += " " +
                  marked((Prefix + Word).str(),
                         Word.contains('=') ? Likely : Perhaps) +
                  " " + UnknownValue;
    return Result;
  }

  std::string expand(StringRef Text) {
    size_t Budget = 10000;
    return expand(Text, Budget, 0);
  }

  /// \p Budget and \p Depth end a variable that refers to itself.
  std::string expand(StringRef Text, size_t &Budget, unsigned Depth) {
    std::string Result;
    for (size_t At; (At = Text.find('$')) != StringRef::npos;) {
      Result += Text.take_front(At);
      Text = Text.drop_front(At + 1);
      StringRef Name =
          Text.take_while([](char C) { return isAlnum(C) || C == '_'; });
      size_t Length = std::max<size_t>(Name.size(), 1);
      if (Text.starts_with("(") || Text.starts_with("{")) {
        for (int Open = 1; Open > 0 && Length < Text.size(); ++Length)
          Open += StringRef("({").contains(Text[Length]) -
                  StringRef(")}").contains(Text[Length]);
        Name = Text.slice(1, Length - 1);
      }
      Text = Text.substr(Length);
      if (Name == "shell uname" || Name == "shell uname -s")
        Result += "Linux";
      else if (Name == "shell pwd" || Name == "pwd")
        Result += Directory;
      else if (Name.empty() || Budget == 0 || Depth > 16 ||
               Result.size() > Mebibyte)
        Result += UnknownValue;
      else if (Name.find_first_of(" :$") != StringRef::npos)
        Result +=
            resultOf(Name.starts_with("shell")
                         ? ""
                         : expand(getToken(Name).second, --Budget, Depth + 1));
      else
        Result += expand((Passed.contains(Name) ? Passed : Values).lookup(Name),
                         --Budget, Depth + 1);
    }
    return Result + Text.str();
  }

  Branch decide(StringRef Test, StringRef Operands) {
    const auto [Left, Right] =
        Operands.trim().starts_with("(")
            ? Operands.trim().drop_front().drop_back().split(',')
            : getToken(Operands);
    const bool AsksDefined = Test.ends_with("def");
    const std::string A = expand(AsksDefined ? ("$(" + Left + ")").str()
                                             : Left),
                      B = expand(Right);
    if (!isDecided(A + B))
      return Unsure;
    const bool Holds = AsksDefined ? !A.empty()
                                   : StringRef(A).trim(" \t\"'") ==
                                         StringRef(B).trim(" \t\"'");
    return Holds != Test.starts_with("ifn") ? Taken : Skipped;
  }

  /// Follows \p Line if it is one of make's conditionals.
  bool branch(StringRef Line) {
    const bool IsElse = getToken(Line).first == "else" && !Branches.empty();
    if (IsElse)
      Line = Line.drop_front(4).ltrim();
    const StringRef Test = Line.take_while(isAlpha);
    const bool IsIf = is_contained({"ifeq", "ifneq", "ifdef", "ifndef"}, Test);
    const Branch Next = IsIf ? decide(Test, Line.substr(Test.size())) : Taken;
    if (IsElse) {
      Branches.back() = Earlier.back() == Taken    ? Skipped
                        : Earlier.back() == Unsure ? Unsure
                                                   : Next;
      Earlier.back() = Earlier.back() == Skipped ? Next : Earlier.back();
    } else if (IsIf || Test == "define") {
      Branches.push_back(IsIf ? Next : Skipped);
      Earlier.push_back(Next);
    } else if ((Test == "endif" || Test == "endef") && !Branches.empty()) {
      Branches.pop_back();
      Earlier.pop_back();
    } else {
      return false;
    }
    return true;
  }

  std::string Path, Directory;
  StringMap<std::string> Values;
  StringSet<> Exported;
  /// What a Makefile above may give on the command line, which wins.
  StringMap<std::string> Passed;
  std::set<std::string> InDefines;
  /// For each open conditional: the present branch, and those before it.
  std::vector<Branch> Branches, Earlier;
  /// Each command, with the prerequisites of its rule.
  std::vector<std::pair<std::string, std::string>> Recipes;
};

} // namespace

std::vector<Statement> readMakefile(StringRef Path, StringRef Text,
                                    StringRef Top, StringSet<> &Included) {
  Script Make(Path);
  for (StringRef Folder = sys::path::parent_path(Path);
       Folder.size() > Top.size();) {
    Folder = sys::path::parent_path(Folder);
    const std::string Above = Folder.str() + "/Makefile";
    const std::string Own = textOf(Above);
    if (Own.empty())
      continue;
    Script Outer(Above);
    Outer.readMake(Own, Included);
    Make.inherit(Outer);
    break;
  }
  Make.readMake(Text, Included);
  return Make.statements();
}

std::vector<Statement> readShellScript(StringRef Path, StringRef Text) {
  Script Shell(Path);
  Shell.readShell(Text.contains("nvcc") || Text.contains("hipcc") ? Text : "");
  return Shell.statements();
}

} // namespace cusym
