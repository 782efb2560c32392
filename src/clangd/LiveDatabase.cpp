// Gives clangd the project's commands, translated each time they change.
//
// clangd asks its plugins about a database folder in which it finds no file.
// `cusym init` points it at BUILD/cusym-live, which need not exist.
#include "project/Project.h"
#include "clang/Tooling/CompilationDatabase.h"
#include "clang/Tooling/CompilationDatabasePluginRegistry.h"
#include "llvm/ADT/StringMap.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/Path.h"
#include <mutex>

using namespace clang::tooling;
using namespace cusym;
using namespace llvm;

static CompileCommand commandOf(const Job &J) {
  std::vector<std::string> Words = J.Command;
  Words.push_back(J.File);
  return {J.Directory, J.File, std::move(Words), ""};
}

namespace {

class ListedDatabase : public CompilationDatabase {
public:
  void add(CompileCommand Command) {
    Commands[Command.Filename].push_back(std::move(Command));
  }
  std::vector<CompileCommand>
  getCompileCommands(StringRef File) const override {
    return Commands.lookup(File);
  }
  std::vector<std::string> getAllFiles() const override {
    return {Commands.keys().begin(), Commands.keys().end()};
  }

private:
  StringMap<std::vector<CompileCommand>> Commands;
};

class LiveDatabase : public CompilationDatabase {
public:
  explicit LiveDatabase(StringRef Build) : Build(Build) {}

  std::vector<CompileCommand>
  getCompileCommands(StringRef File) const override {
    const std::scoped_lock Guard(Lock);
    refresh();
    if (!Current)
      return {};
    const bool IsCuda = isCudaSource(File) || File.ends_with(".cuh");
    // A file that the database has is translated anew, as its options file may
    // have changed although the database has not.
    if (const Job J = IsCuda ? Current->jobFor(File) : Job();
        !J.Command.empty())
      return {commandOf(J)};
    return Listed->getCompileCommands(File);
  }

  std::vector<std::string> getAllFiles() const override {
    const std::scoped_lock Guard(Lock);
    refresh();
    return Current ? Listed->getAllFiles() : std::vector<std::string>();
  }

private:
  void refresh() const {
    const std::string Path = Build + "/compile_commands.json";
    sys::fs::file_status Status;
    const bool Exists = !sys::fs::status(Path, Status);
    const auto Now =
        std::pair(Status.getLastModificationTime(), Status.getSize());
    if (Current && Now == Stamp)
      return;
    const bool IsBuild = Exists || sys::fs::exists(Build + "/CMakeCache.txt");
    Expected<Project> Opened =
        Project::open({Build, IsBuild ? Build : "", "", {}});
    Expected<std::vector<Job>> Jobs =
        Opened ? Opened->jobs({}) : Opened.takeError();
    // A database that is being rewritten leaves the last good one in use.
    if (!Jobs) {
      errs() << "cusym: " << toString(Jobs.takeError()) << '\n';
      return;
    }
    auto All = std::make_unique<ListedDatabase>();
    for (const Job &J : *Jobs)
      if (J.Error.empty() && (J.IsFound || !J.IsHost))
        All->add(commandOf(J));
    for (const Entry &E : Opened->hostEntries())
      All->add({E.Directory, E.File, E.Words, ""});
    Listed = inferMissingCompileCommands(std::move(All));
    Current.emplace(std::move(*Opened));
    Stamp = Now;
  }

  std::string Build;
  mutable std::mutex Lock;
  mutable std::optional<Project> Current;
  mutable std::unique_ptr<CompilationDatabase> Listed;
  mutable std::pair<sys::TimePoint<>, uint64_t> Stamp;
};

class Plugin : public CompilationDatabasePlugin {
  std::unique_ptr<CompilationDatabase>
  loadFromDirectory(StringRef Folder, std::string &) override {
    if (sys::path::filename(Folder) != "cusym-live")
      return nullptr;
    return std::make_unique<LiveDatabase>(sys::path::parent_path(Folder));
  }
};

} // namespace

static const CompilationDatabasePluginRegistry::Add<Plugin>
    Registration("cusym", "Translates nvcc commands.");
