#include "project/Project.h"
#include "support/Files.h"
#include "support/Git.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/Path.h"
#include "llvm/Support/Regex.h"
#include <unistd.h>

using namespace llvm;

namespace cusym {

void Project::note(const Twine &Text) {
  if (Noted.insert(Text.str()).second)
    Notes.push_back(Text.str());
}

Job Project::jobFor(StringRef File) { return jobFor(File, Origin::Found); }

Job Project::jobFor(StringRef File, Origin From) {
  const std::string Real = realPath(File);
  if (const auto It = Cuda.find(Real); It != Cuda.end())
    return translate(It->second, Origin::CudaEntry);
  if (Cuda.empty() || Options.ExtraFlags)
    return translate({Options.Root, File.str(), {"nvcc"}}, From);
  // In sorted order, a neighbour shares the longest start of the path.
  auto Nearest = Cuda.lower_bound(Real);
  auto Shared = [&](StringRef Other) {
    size_t Length = 0;
    while (Length < std::min(Real.size(), Other.size()) &&
           Real[Length] == Other[Length])
      ++Length;
    return Length;
  };
  if (Nearest == Cuda.end() ||
      (Nearest != Cuda.begin() &&
       Shared(std::prev(Nearest)->first) > Shared(Nearest->first)))
    --Nearest;
  note(relativePath(File, Options.Root) +
       " is not in the database; using the flags of " +
       relativePath(Nearest->first, Options.Root));
  return translate(
      {Nearest->second.Directory, File.str(), Nearest->second.Words},
      (isCxxSource(File) || isCSource(File)) &&
              !Graph.outlineOf(Real).HasCudaSyntax
          ? Origin::HostEntry
          : Origin::CudaEntry);
}

const Job &Project::listedJob(const Entry &E, Origin From) {
  const auto [Known, IsNew] = JobsOfEntries.try_emplace(&E);
  if (IsNew)
    Known->second = translate(E, From);
  return Known->second;
}

const Job &Project::listedJob(StringRef File) {
  const auto [Known, IsNew] = JobsOfFiles.try_emplace(File);
  if (IsNew)
    Known->second = jobFor(File);
  return Known->second;
}

bool Project::isCxxToCheck(StringRef File, bool MayBeCuda) {
  if (WantsAll || Options.WantsHostFiles)
    return isCxxSource(File) || isCSource(File);
  if (!isCxxSource(File))
    return false;
  // Its job says that it cannot be read.
  if (access(File.str().c_str(), R_OK) != 0 && errno == EACCES)
    return true;
  // Most C++ files are ruled out faster than they could be lexed.
  const std::string Content = textOf(File);
  const StringRef Text = Content;
  if ((Text.contains("Symbol") || Text.contains("GetGlobal")) &&
      Graph.outlineOf(File).CallsSymbolApi)
    return true;
  if (MayBeCuda && Text.contains("hip/hip_runtime.h") &&
      any_of(Graph.outlineOf(File).Includes, [](const Include &I) {
        return isHipRuntime(I) && !I.IsConditional;
      }))
    return true;
  Job Unused;
  Unused.File = File;
  SearchPath Path;
  return MayBeCuda && (assumeFlags(Unused, Path).Language == "cu" ||
                       (Text.contains("__global__") &&
                        Graph.outlineOf(File).HasDeviceVariable));
}

bool Project::isWanted(StringRef File) {
  // Its job reports a fault in the settings.
  consumeError(settingsOf(File).takeError());
  if (WantsAll || Others.reasonFor(realPath(File), File).empty())
    return true;
  PassedOver.insert(File.str());
  return false;
}

void Project::addFile(StringRef File, std::vector<Job> &Jobs) {
  const size_t Before = Jobs.size();
  const std::string Real = realPath(File);
  for (const auto &[Path, E] : make_range(Cuda.equal_range(Real)))
    Jobs.push_back(translate(E, Origin::CudaEntry));
  if (Jobs.size() == Before && !ExtraFlagsSayCuda)
    for (const Entry &E : Host)
      if (realPath(E.File) == Real)
        Jobs.push_back(translate(E, Origin::HostEntry));
  if (Jobs.size() == Before)
    Jobs.push_back(jobFor(File, Origin::Named));
}

void Project::addEntries(StringRef Folder, std::vector<Job> &Jobs) {
  auto IsHere = [&](StringRef Real, const Entry &E) {
    return Folder.empty() || isInside(Real, Folder) || isInside(E.File, Folder);
  };
  // Bazel lists each header with the command of a file that includes it.
  for (const auto &[Path, E] : Cuda)
    if (IsHere(Path, E) && isWanted(E.File))
      Jobs.emplace_back(listedJob(E, Origin::CudaEntry)).IsFound =
          isHeader(Path);
  for (const Entry &E : Host)
    if (isCxxToCheck(E.File, false) && IsHere(realPath(E.File), E) &&
        !Cuda.count(realPath(E.File)) && isWanted(E.File))
      Jobs.push_back(listedJob(E, Origin::HostEntry));
}

void Project::followGit(StringRef Path) {
  if (const std::optional<std::string> Top = workTreeOf(Path))
    if (Error E = Others.followGit(*Top))
      note("the files that git ignores are not left out: " +
           toString(std::move(E)));
}

void Project::addFolder(StringRef Folder, std::vector<Job> &Jobs) {
  const StringRef Where = Folder.empty() ? StringRef(Options.Root) : Folder;
  followGit(Folder.empty() && !Cuda.empty() &&
                    !isInside(Cuda.begin()->first, Where) && !workTreeOf(Where)
                ? StringRef(Cuda.begin()->first)
                : Where);
  // A database that was named may be that of another repository.
  if (!Cuda.empty() && all_of(make_first_range(Cuda), [&](StringRef File) {
        return Others.isOutside(File);
      }))
    followGit(Cuda.begin()->first);
  const size_t Before = Jobs.size();
  addEntries(Folder, Jobs);
  // A database that was named may belong to a project somewhere else.
  if (Folder.empty() && !Cuda.empty() &&
      !isInside(Cuda.begin()->first, Options.Root))
    return;
  std::set<std::string> Listed;
  for (const Job &J : drop_begin(Jobs, Before))
    Listed.insert(realPath(J.File));
  const bool HasEntries =
      any_of(drop_begin(Jobs, Before), [](const Job &J) { return !J.IsHost; });
  if (HasEntries && !Options.WantsNotebooks)
    return;
  auto [Files, Links, Hidden, Unread] = listFiles(Where);
  for (const std::string &File : Files)
    if (Options.WantsNotebooks && isNotebook(File) &&
        mayHoldCuda(textOf(File, 256 * Mebibyte)) && isWanted(File))
      addNotebook(File, Jobs);
  if (HasEntries)
    return;
  erase_if(Files, [&](const std::string &File) {
    return !(isCudaSource(File) || isCxxToCheck(File, Cuda.empty())) ||
           Listed.count(realPath(File)) || !isWanted(File);
  });
  for (const auto &[Path, Why] : Unread)
    if (isWanted(Path)) {
      Job &J = Jobs.emplace_back();
      J.File = Path;
      J.Error = "cannot read this folder: " + Why.message() +
                "; --exclude leaves it out";
    }
  for (const std::string &Link : Links)
    note(relativePath(Link, Options.Root) +
         " is a link to another folder; it is checked only if named");
  if (Cuda.empty() && !Files.empty())
    note((Database.empty()
              ? "no compile_commands.json found"
              : "no CUDA entry in " + relativePath(Database, Options.Root)) +
         "; checking the files found (--verbose shows what is assumed)");
  for (const std::string &File : Files)
    Jobs.emplace_back(listedJob(File)).IsFound = true;
}

size_t Project::countDefinitions(StringRef Function, StringRef Near) {
  const Regex Definition("[^[:alnum:]_.>]" + Regex::escape(Function) +
                         "[[:space:]]*\\([^;{}()]*\\)[[:alpha:][:space:]]*\\{");
  return count_if(checkoutOf(Near).Files.files(), [&](StringRef File) {
    if (!isCudaSource(File) && !isCxxSource(File))
      return false;
    const std::string Text = textOf(File);
    return StringRef(Text).contains(Function) && Definition.match(Text);
  });
}

std::string Project::sourceOfModule(StringRef Module, StringRef User) {
  return checkoutOf(User).Builds.sourceOfModule(Module, realPath(User));
}

std::vector<Job> Project::jobsAround(const std::set<std::string> &Files) {
  std::set<std::string> Folders;
  for (const std::string &File : Files)
    Folders.insert(hasCudaEntries() ? "" : checkoutOf(File).Files.top());
  std::vector<Job> Jobs;
  WantsAll = true;
  for (const std::string &Folder : Folders)
    addFolder(Folder, Jobs);
  WantsAll = false;
  return Jobs;
}

/// The top of the sources that the database was written for.
std::string Project::sourceFolder() const {
  const std::string Cache = textOf(BuildFolder + "/CMakeCache.txt");
  const StringRef Stated = StringRef(Cache)
                               .split("\nCMAKE_HOME_DIRECTORY:INTERNAL=")
                               .second.split('\n')
                               .first.rtrim();
  if (!Stated.empty() && !IsMoved)
    return realPath(Stated);
  StringRef Shared;
  for (const StringRef File : make_first_range(Cuda)) {
    if (BuildFolder != Options.Root && isInside(File, BuildFolder))
      continue;
    for (Shared = Shared.empty() ? sys::path::parent_path(File) : Shared;
         !isInside(File, Shared);)
      Shared = sys::path::parent_path(Shared);
  }
  return Shared.str();
}

void Project::addHomes(ArrayRef<std::string> Paths) {
  for (const std::string &Given : Paths)
    Homes.push_back(topOf(realPath(Given, Options.Root)));
  if (Paths.empty()) {
    Homes.push_back(topOf(Options.Root));
    Searched.insert(Options.Root);
  }
  if (Cuda.empty())
    return;
  // The run may be in a build folder, or in a part of the project.
  const std::string Folder = sourceFolder();
  if (Folder.size() < 2)
    return;
  const bool IsCMake = sys::fs::exists(BuildFolder + "/CMakeCache.txt");
  const bool IsElsewhere =
      Paths.empty() && Scope.empty() &&
      ((IsCMake && BuildFolder == Options.Root) ||
       none_of(make_first_range(Cuda),
               [&](StringRef File) { return isInside(File, Options.Root); }));
  if (IsElsewhere)
    Searched = {Folder};
  if (IsElsewhere ||
      (IsCMake && isInside(Homes.back(), Folder) && !workTreeOf(Homes.back())))
    Homes.push_back(workTreeOf(Folder).value_or(Folder));
}

bool Project::owns(StringRef File) const {
  return any_of(Homes, [&](StringRef Home) { return isInside(File, Home); });
}

bool Project::takesFlagsFrom(StringRef Real) const {
  const bool IsFolder = sys::fs::is_directory(Real);
  auto Holds = [&](const StringSet<> &Files) {
    return IsFolder ? any_of(Files.keys(),
                             [&](StringRef F) { return isInside(F, Real); })
                    : Files.contains(Real);
  };
  return Holds(OptionsFiles) ||
         any_of(make_second_range(Checkouts),
                [&](const Checkout &C) { return Holds(C.Builds.included()); });
}

Expected<std::vector<Job>> Project::jobs(ArrayRef<std::string> Paths) {
  for (const std::string &Given : Paths) {
    const std::string Path = realPath(Given, Options.Root);
    Others.name(Path);
    Others.name(absolutePath(Given, Options.Root));
    if (sys::fs::is_directory(Path))
      NamedFolders.push_back(Path);
  }
  addHomes(Paths);
  std::vector<Job> Jobs;
  if (Paths.empty())
    addFolder(Scope, Jobs);
  for (const std::string &Given : Paths) {
    const std::string Path = absolutePath(Given, Options.Root);
    const size_t Before = Jobs.size();
    if (!sourceFiles().exists(Path))
      return failure(Given + ": no such file or folder");
    if (sys::fs::is_directory(Path)) {
      addFolder(*Searched.insert(realPath(Path)).first, Jobs);
      continue;
    }
    if (isNotebook(Path) && Options.WantsNotebooks) {
      addNotebook(Path, Jobs);
      PassedOver.insert(Path);
    } else if (!isHeader(Path) &&
               (isCudaSource(Path) || Cuda.count(realPath(Path)) ||
                ExtraFlagsSayCuda || isCxxToCheck(Path, Cuda.empty())))
      addFile(Path, Jobs);
    else if (isHeader(Path))
      Headers.push_back(realPath(Path));
    else if (PassedOver.insert(Path).second)
      note(Given + " is not compiled as CUDA, and is no C++ file with a symbol "
                   "call in its own text; passing over it");
    for (Job &J : drop_begin(Jobs, Before))
      J.IsNamed = true;
  }
  if (!Headers.empty()) {
    const size_t Before = Jobs.size();
    const std::set<std::string> Asked = PassedOver;
    addFolder("", Jobs);
    PassedOver = Asked;
    for (Job &J : drop_begin(Jobs, Before))
      J.IsAuxiliary = true;
  }
  // A file that never names the runtime has only the faults that others give
  // it, and the run does not fail for want of its libraries.
  for (Job &J : Jobs)
    if (Options.WantsHostFiles && J.IsHost && !J.IsNamed && !J.IsAuxiliary &&
        !J.Reads.UsesDeviceMemory && !J.Reads.MayHoldFinding)
      J.IsAuxiliary = J.WantsLinkedFindings = J.NeedsSummary = true;
  std::set<std::pair<std::string, std::vector<std::string>>> Seen;
  erase_if(Jobs, [&](const Job &J) {
    return !Seen.emplace(realPath(J.File), J.Command).second;
  });
  return Jobs;
}

} // namespace cusym
