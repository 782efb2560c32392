// Gives clangd the project's commands, translated each time they change.
//
// `cusym init` points clangd at BUILD/cusym-live, which need not exist.
#include "project/ListedDatabase.h"
#include "project/Project.h"
#include "clang/Tooling/CompilationDatabasePluginRegistry.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/Path.h"
#include <mutex>

using namespace clang::tooling;
using namespace cusym;
using namespace llvm;

namespace {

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
    const Job J = IsCuda ? Current->jobFor(File) : Job();
    if (!J.Command.empty())
      return {compileCommandOf(entryOf(J))};
    if (!J.Error.empty())
      errs() << "cusym: " << File << ": " << J.Error << '\n';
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
        All->add(J.File, entryOf(J));
    for (const Entry &E : Opened->hostCommands())
      All->add(E.File, E);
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
  loadFromDirectory(StringRef Folder, std::string &Why) override {
    Why = "the folder is not " + LiveFolder.str();
    if (sys::path::filename(Folder) != LiveFolder)
      return nullptr;
    return std::make_unique<LiveDatabase>(sys::path::parent_path(Folder));
  }
};

} // namespace

static const CompilationDatabasePluginRegistry::Add<Plugin>
    Registration("cusym", "Translates nvcc commands.");
