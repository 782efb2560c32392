#include "tidy/Program.h"
#include "clang-tidy/tool/ClangTidyMain.h"
#include "engine/Configuration.h"
#include "project/ListedDatabase.h"
#include "project/Project.h"
#include "support/Arguments.h"
#include "support/Files.h"
#include "support/Installation.h"
#include "clang/Tooling/CompilationDatabasePluginRegistry.h"
#include "clang/Tooling/Tooling.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FileSystem.h"

using namespace clang::tidy;
using namespace clang::tooling;
using namespace cusym;
using namespace llvm;

/// The commands that translate() has made, until clang-tidy asks for them.
static std::unique_ptr<ListedDatabase> Translated;

static void exitOn(Error E) { ExitOnError("cusym: error: ", 2)(std::move(E)); }

namespace {

/// clang-tidy would pass over a file that has no command, and report success.
class StrictDatabase : public ListedDatabase {
  std::vector<CompileCommand>
  getCompileCommands(StringRef File) const override {
    std::vector<CompileCommand> Found =
        ListedDatabase::getCompileCommands(File);
    if (Found.empty())
      exitOn(failure(File + ": no such source file"));
    return Found;
  }
};

class Handover : public CompilationDatabasePlugin {
  std::unique_ptr<CompilationDatabase>
  loadFromDirectory(StringRef, std::string &Why) override {
    Why = "no file that nvcc compiles is named";
    return std::move(Translated);
  }
};

} // namespace

static bool isSourceFile(StringRef Word) {
  return !Word.starts_with("-") && sys::fs::is_regular_file(Word) &&
         isSourceOrHeader(Word);
}

/// Turns on the checks that the command would run on all of \p Files, whatever
/// a "-*" in .clang-tidy says. The command line still has the last word.
static void keepChecksOn(std::vector<std::string> &Args,
                         ArrayRef<std::string> Files) {
  if (any_of(Args, [](StringRef Word) {
        return Word.starts_with("-") && Word.ltrim('-').starts_with("config");
      }))
    return;
  Configuration Config("");
  std::vector<StringRef> Shared = enabledChecks("cuda-symbol-*");
  for (const std::string &File : Files) {
    // clang-tidy itself says what is wrong with its settings.
    const std::vector<StringRef> Own =
        enabledChecks(expectedToOptional(Config.forFile(File))
                          .value_or(ClangTidyOptions())
                          .Checks.value_or(""));
    erase_if(Shared, [&](StringRef Name) { return !is_contained(Own, Name); });
  }
  const std::string Given = takeOption(Args, "checks").value_or("");
  Args.push_back("--checks=" + join(Shared, ",") + "," + Given);
}

/// If \p Args name a file that is nvcc's, makes the commands for all their
/// files, and puts those in place of -p and of the flags after "--".
static Error translate(std::vector<std::string> &Args) {
  const auto Dashes = find(Args, "--");
  std::vector<std::string> Own(Args.begin(), Dashes), Files;
  ProjectOptions Options{".", takeOption(Own, "p").value_or(""), "", {}};
  if (Dashes != Args.end())
    Options.ExtraFlags.emplace(std::next(Dashes), Args.end());
  copy_if(drop_begin(Own), std::back_inserter(Files), isSourceFile);
  if (Files.empty())
    return Error::success();

  Expected<Project> Sources = Project::openAround(Options, Files);
  if (!Sources && any_of(Files, isCudaSource))
    return Sources.takeError();
  if (!Sources || none_of(Files, [&](StringRef File) {
        return Sources->needsTranslation(File);
      })) {
    consumeError(Sources.takeError());
    return Error::success();
  }
  Translated = std::make_unique<StrictDatabase>();
  for (const std::string &File : std::set(Files.begin(), Files.end())) {
    Expected<std::vector<Entry>> Entries = Sources->commandsFor(File);
    if (!Entries)
      return Entries.takeError();
    for (const Entry &E : *Entries)
      Translated->add(getAbsolutePath(File), E);
  }
  Args = std::move(Own);
  keepChecksOn(Args, Files);
  // Clang finds no database of its own there, and so asks the plugin.
  Args.push_back("-p=" + dialectFolder());
  return Error::success();
}

int cusym::runClangTidy(int Argc, char **Argv) {
  static const CompilationDatabasePluginRegistry::Add<Handover> Commands(
      "cusym-translated", "Translates nvcc commands.");
  std::vector<std::string> Args = expandArguments(Argc, Argv);
  exitOn(checkInstallation());
  exitOn(translate(Args));
  Args.insert(std::next(Args.begin()),
              "--extra-arg-before=-resource-dir=" + resourceFolder());
  return clangTidyMain(static_cast<int>(Args.size()),
                       const_cast<const char **>(pointersTo(Args).data()));
}
