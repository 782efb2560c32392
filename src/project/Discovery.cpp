// The part of Project that finds a project's commands and sorts out CUDA's.
#include "project/Project.h"
#include "support/Files.h"
#include "support/Git.h"
#include "support/Installation.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/Path.h"

using namespace llvm;

namespace cusym {

static bool isCudaLanguage(StringRef Language) {
  return Language == "cu" || Language == "cuda" || Language == "hip";
}

/// Whether \p E compiles CUDA. Most entries of a large project are ruled out
/// without reading their flags.
static bool compilesCuda(const Entry &E) {
  const size_t At = compilerPosition(E.Words);
  const bool IsCuFile =
      isCudaSource(E.File) ||
      (isCxxSource(E.File) &&
       (isHipcc(E.Words[At]) || goesToNvcc(ArrayRef(E.Words).drop_front(At))));
  if (!IsCuFile && !isNvcc(E.Words[At]) && none_of(E.Words, [](StringRef Word) {
        Word.consume_front("-x");
        return isCudaLanguage(Word);
      }))
    return false;
  Flags F;
  consumeError(translateFlags(ArrayRef(E.Words).drop_front(At + 1),
                              spellingOf(ArrayRef(E.Words).drop_front(At)),
                              E.Directory, *vfs::getRealFileSystem(), F));
  return F.Language.empty() ? IsCuFile : isCudaLanguage(F.Language);
}

Expected<Project> Project::openAround(const ProjectOptions &Options,
                                      ArrayRef<std::string> Paths) {
  Expected<Project> Here = open(Options, Paths);
  if (!Here || Here->hasCudaEntries() || !Here->Options.Build.empty() ||
      Options.ExtraFlags)
    return Here;
  const std::string Root = Here->Options.Root;
  std::string Start = Paths.empty() ? Root : realPath(Paths[0], Root);
  if (!sys::fs::is_directory(Start))
    Start = sys::path::parent_path(Start).str();
  for (StringRef Folder = Start; !Folder.empty();
       Folder = sys::path::parent_path(Folder)) {
    for (const std::string &Build :
         Folder == Root ? std::vector<std::string>() : findBuilds(Folder)) {
      ProjectOptions Outer = Options;
      Outer.Build = Build;
      // A build that was not asked for may be broken, or another project's.
      std::optional<Project> Found = expectedToOptional(open(Outer, Paths));
      if (!Found || none_of(make_first_range(Found->Cuda), [&](StringRef File) {
            return isInside(File, Start);
          }))
        continue;
      Found->Scope = Root;
      Found->Homes.push_back(Folder.str());
      Found->note("using " +
                  relativePath(
                      Found->Database.empty() ? Build : Found->Database, Root));
      return std::move(*Found);
    }
    if (sys::fs::exists(Folder + "/.git"))
      break;
  }
  return Here;
}

Expected<Project> Project::open(ProjectOptions Options,
                                ArrayRef<std::string> Paths) {
  Options.Root = realPath(Options.Root);
  const std::string Start =
      Paths.empty() ? Options.Root : realPath(Paths[0], Options.Root);
  Project P(std::move(Options));
  if (Error E = P.load(Start))
    return E;
  if (!P.BuildFolder.empty())
    P.Others.followBuild(P.BuildFolder, P.BuildFolder != P.Options.Root);
  return P;
}

/// The nearest settings. What they exclude is left out from now on.
Expected<const Settings &> Project::settingsOf(StringRef Path) {
  const auto [Nearest, IsNew] = SettingsFiles.try_emplace(ownFolder(Path));
  if (IsNew)
    Nearest->second = settingsFileFor(Nearest->first());
  const std::string &File = Nearest->second;
  if (const auto Known = AllSettings.find(File); Known != AllSettings.end())
    return Known->second;
  Expected<Settings> Read = File.empty() ? Settings() : Settings::read(File);
  if (!Read)
    return Read.takeError();
  for (const std::string &Glob : Read->Exclude)
    if (Error E = Others.exclude(Glob, Read->Folder))
      return failure(File + ": " + toString(std::move(E)));
  return AllSettings[File] = std::move(*Read);
}

Error Project::load(StringRef Start) {
  Expected<const Settings &> Nearest = settingsOf(Start);
  if (Nearest && Nearest->Folder.empty() && !isInside(Start, Options.Root))
    Nearest = settingsOf(Options.Root);
  if (!Nearest)
    return Nearest.takeError();
  Own = *Nearest;
  const std::string Top = !Own.Folder.empty()
                              ? Own.Folder
                              : workTreeOf(Start).value_or(Options.Root);
  for (const std::string &Glob : Options.Exclude)
    if (Error E = Others.exclude(Glob, Top))
      return E;
  // A shell completes a path from the working directory.
  for (const std::string &Glob : Options.Exclude)
    consumeError(Others.exclude(Glob, Options.Root));
  Others.name(Options.Root);
  if (Error E = checkInstallation())
    return E;
  if (!Options.CudaPath.empty() && !Toolkit::at(Options.CudaPath))
    return failure("there is no CUDA Toolkit in " + Options.CudaPath);
  Flags Extra;
  if (Error E = addFlags({Options.Root, "", {"nvcc"}}, Extra))
    return E;
  ExtraFlagsSayCuda = isCudaLanguage(Extra.Language);

  const bool IsFromSettings = Options.Build.empty();
  if (IsFromSettings)
    Options.Build = Own.BuildDir;
  if (Options.Build.empty())
    return discover();
  if (IsFromSettings && !sys::fs::exists(Options.Build))
    return failure(Options.Build + ", the BuildDir of .cusym.yaml, does not "
                                   "exist; configure the build first");
  if (Error E = read(absolutePath(Options.Build, Options.Root)))
    return E;
  if (Database.empty() && Cuda.empty())
    return failure(
        "there is no compile_commands.json in " + Options.Build +
        "; with CMake, configure with -DCMAKE_EXPORT_COMPILE_COMMANDS=ON");
  if (none_of(make_first_range(Cuda),
              [](StringRef File) { return sys::fs::exists(File); }))
    bringHere();
  if (IsFromSettings && Own.Folder != Options.Root &&
      any_of(make_first_range(Cuda),
             [&](StringRef File) { return isInside(File, Options.Root); }))
    Scope = Options.Root;
  return Error::success();
}

/// Moves the database's paths to the root, if its files are to be found there.
bool Project::bringHere() {
  StringRef Old;
  for (const Entry &E : make_second_range(Cuda))
    for (StringRef Folder = sys::path::parent_path(E.File); Folder.size() > 1;
         Folder = sys::path::parent_path(Folder))
      if ((Old.empty() || Folder.size() < Old.size()) &&
          sys::fs::exists(Options.Root + E.File.substr(Folder.size())))
        Old = Folder;
  if (Old.empty())
    return false;
  const std::string From = Old.str();
  auto Move = [&](Entry &E) {
    auto Edit = [&](std::string &Text) {
      if (const size_t At = Text.find(From);
          At != std::string::npos && isInside(StringRef(Text).substr(At), From))
        Text.replace(At, From.size(), Options.Root);
    };
    Edit(E.Directory);
    Edit(E.File);
    for_each(E.Words, Edit);
    // Options files are generated, and seldom travel with the database.
    Flags Unused;
    return sys::fs::exists(E.File) && !errorToBool(addFlags(E, Unused));
  };
  std::multimap<std::string, Entry> Moved;
  for (Entry E : make_second_range(Cuda))
    if (Move(E))
      Moved.emplace(realPath(E.File), std::move(E));
  if (Moved.empty())
    return false;
  Cuda = std::move(Moved);
  erase_if(Host, [&](Entry &E) { return !Move(E); });
  note(relativePath(Database.empty() ? BuildFolder : Database, Options.Root) +
       " was written for " + From + "; using its commands for the files here");
  return IsMoved = true;
}

/// Takes the commands of a build folder or a database in place of any others.
Error Project::read(std::string Build) {
  Cuda.clear();
  Host.clear();
  Database =
      sys::fs::is_directory(Build) ? Build + "/compile_commands.json" : Build;
  if (Database != Build && !sys::fs::exists(Database))
    Database.clear();
  std::vector<Entry> Entries;
  if (!Database.empty()) {
    Build = sys::path::parent_path(realPath(Database)).str();
    if (Error E = readDatabase(Database).moveInto(Entries))
      return E;
  }
  for (Entry &E : Entries)
    if (compilesCuda(E))
      Cuda.emplace(realPath(E.File), std::move(E));
    else
      Host.push_back(std::move(E));
  if (Cuda.empty() && sys::fs::exists(Build + "/CMakeCache.txt"))
    for (Entry &E : readFindCudaScripts(Build))
      Cuda.emplace(realPath(E.File), std::move(E));
  BuildFolder = Build;
  return Error::success();
}

Error Project::discover() {
  const std::vector<std::string> Builds = findBuilds(Options.Root);
  auto Any = [&](auto Holds) { return any_of(make_second_range(Cuda), Holds); };
  for (const std::string &Build : Builds) {
    if (Error E = read(Build))
      return E;
    // What 'cusym compdb' wrote does not follow the project's own commands.
    if (Cuda.empty() || Any([](const Entry &E) {
          return is_contained(E.Words, "cusym_nvcc.h") ||
                 is_contained(E.Words, "cusym_hip.h");
        }))
      continue;
    const std::string Shown =
        relativePath(Database.empty() ? Build : Database, Options.Root);
    const bool IsOwn = Any([&](const Entry &E) {
      return isInside(realPath(E.File), Options.Root) ||
             isInside(realPath(E.Directory), Options.Root);
    });
    const bool IsRunInBuild =
        Build == Options.Root && sys::fs::exists(Cuda.begin()->first);
    if (!IsOwn && !bringHere() && !IsRunInBuild) {
      note(Shown + " describes a project elsewhere, with " +
           Cuda.begin()->first + "; it is not used");
      Cuda.clear();
      Host.clear();
      Database = BuildFolder = "";
      return Error::success();
    }
    if (Builds.size() > 1)
      note("using " + Shown + "; -p chooses another build");
    return Error::success();
  }
  const auto Listing = find_if(Builds, [](const std::string &Build) {
    return sys::fs::exists(Build + "/compile_commands.json");
  });
  return Builds.size() > 1 && Listing != Builds.end() ? read(*Listing)
                                                      : Error::success();
}

} // namespace cusym
