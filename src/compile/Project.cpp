#include "compile/Project.h"
#include "compile/Files.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/Path.h"
#include "llvm/Support/Process.h"

using namespace llvm;

namespace cusym {

static bool isCudaLanguage(StringRef Language) {
  return Language == "cu" || Language == "cuda";
}

static bool isHeader(StringRef File) {
  return is_contained(
      {".cuh", ".h", ".hpp", ".hh", ".hxx", ".inl", ".inc", ".ipp", ".tpp"},
      sys::path::extension(File));
}

static Spelling spellingOf(StringRef Compiler) {
  return sys::path::filename(Compiler).contains("clang") ? Spelling::Clang
                                                         : Spelling::Nvcc;
}

/// Kokkos sends C++ files to nvcc through a script that stands in for the
/// compiler, or through a launcher that the database leaves out.
static bool goesToNvcc(ArrayRef<std::string> Words) {
  return sys::path::filename(Words[0]).contains("nvcc_wrapper") ||
         (!isNvcc(Words[0]) && any_of(Words, [](StringRef Word) {
           return Word.starts_with("-arch=sm_");
         }));
}

/// Whether \p E compiles CUDA. Most entries of a large project are ruled out
/// without reading their flags.
static bool compilesCuda(const Entry &E) {
  const size_t At = compilerPosition(E.Words);
  if (At == E.Words.size())
    return false;
  const bool IsCuFile = StringRef(E.File).ends_with(".cu") ||
                        (is_contained({".cpp", ".cc", ".cxx", ".C"},
                                      sys::path::extension(E.File)) &&
                         goesToNvcc(ArrayRef(E.Words).drop_front(At)));
  if (!IsCuFile && !isNvcc(E.Words[At]) && none_of(E.Words, [](StringRef Word) {
        return Word == "cuda" || Word == "-xcuda" || Word == "cu";
      }))
    return false;
  Flags F;
  consumeError(translateFlags(ArrayRef(E.Words).drop_front(At + 1),
                              spellingOf(E.Words[At]), E.Directory,
                              *vfs::getRealFileSystem(), F));
  return F.Language.empty() ? IsCuFile : isCudaLanguage(F.Language);
}

Expected<Project> Project::openAround(const ProjectOptions &Options,
                                      ArrayRef<std::string> Paths) {
  Expected<Project> Here = open(Options);
  if (!Here || Here->hasCudaEntries() || !Options.Build.empty() ||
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
      std::optional<Project> Found = expectedToOptional(open(Outer));
      if (!Found || none_of(make_first_range(Found->Cuda), [&](StringRef File) {
            return isInside(File, Start);
          }))
        continue;
      Found->Scope = Root;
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

Expected<Project> Project::open(ProjectOptions Options) {
  Options.Root = realPath(Options.Root);
  Project P(std::move(Options));
  if (Error E = P.load())
    return E;
  return P;
}

Error Project::load() {
  if (Error E = dialectFolder().moveInto(Dialect))
    return E;
  if (!Options.CudaPath.empty() && !Toolkit::at(Options.CudaPath))
    return failure("there is no CUDA Toolkit in " + Options.CudaPath);
  Flags Extra;
  if (Error E = translateFlags(
          Options.ExtraFlags.value_or(std::vector<std::string>()),
          Spelling::Nvcc, Options.Root, *vfs::getRealFileSystem(), Extra))
    return E;
  ExtraFlagsSayCuda = isCudaLanguage(Extra.Language);

  if (Options.Build.empty())
    return discover();
  if (Error E = read(absolutePath(Options.Build, Options.Root)))
    return E;
  if (Database.empty() && Cuda.empty())
    return failure(
        "there is no compile_commands.json in " + Options.Build +
        "; with CMake, configure with -DCMAKE_EXPORT_COMPILE_COMMANDS=ON");
  return Error::success();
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
          return is_contained(E.Words, "cusym_nvcc.h");
        }))
      continue;
    const std::string Shown =
        relativePath(Database.empty() ? Build : Database, Options.Root);
    const bool IsOwn = Any([&](const Entry &E) {
      return isInside(realPath(E.File), Options.Root) ||
             isInside(realPath(E.Directory), Options.Root);
    });
    if (!IsOwn && !Options.ExtraFlags)
      return failure(
          Shown + " describes a project elsewhere, with " +
          Cuda.begin()->first +
          "; configure this one again, or pass -p to check that one");
    if (!IsOwn)
      Cuda.clear();
    else if (Builds.size() > 1)
      note("using " + Shown + "; -p chooses another build");
    return Error::success();
  }
  const auto Listing = find_if(Builds, [](const std::string &Build) {
    return sys::fs::exists(Build + "/compile_commands.json");
  });
  return Builds.size() > 1 && Listing != Builds.end() ? read(*Listing)
                                                      : Error::success();
}

void Project::note(const Twine &Text) {
  if (Noted.insert(Text.str()).second)
    Notes.push_back(Text.str());
}

Expected<Toolkit> Project::toolkitFor(StringRef Compiler, StringRef Named) {
  const std::string Key = (Compiler + "\n" + Named).str();
  if (const auto It = Toolkits.find(Key); It != Toolkits.end())
    return It->second;
  // A bare "nvcc" says less about the toolkit than --cuda-path does.
  std::optional<Toolkit> Found = isNvcc(Compiler) && Compiler.contains('/')
                                     ? Toolkit::of(Compiler)
                                     : std::nullopt;
  for (const StringRef Root : {StringRef(Options.CudaPath), Named})
    if (!Found && !Root.empty())
      Found = Toolkit::at(Root);
  if (!Found)
    if (Error E = Toolkit::find().moveInto(Found))
      return E;
  return Toolkits[Key] = Found.value_or(Toolkit());
}

Job Project::translate(const Entry &E) {
  Job J;
  J.File = E.File;
  J.Directory = sys::fs::is_directory(E.Directory) ? E.Directory : Options.Root;
  const size_t At = compilerPosition(E.Words);
  const StringRef Compiler = E.Words[At];
  Flags F;
  vfs::FileSystem &FS = *vfs::getRealFileSystem();
  auto Setting = [&](StringRef Name) {
    return splitCommand(spellingOf(Compiler) == Spelling::Nvcc
                            ? sys::Process::GetEnv(Name).value_or("")
                            : "");
  };
  std::vector<std::string> Words = Setting("NVCC_PREPEND_FLAGS");
  append_range(Words, drop_begin(E.Words, At + 1));
  append_range(Words, Setting("NVCC_APPEND_FLAGS"));
  Error Failure =
      translateFlags(Words, spellingOf(Compiler), E.Directory, FS, F);
  if (!Failure && Options.ExtraFlags)
    Failure = translateFlags(*Options.ExtraFlags, Spelling::Nvcc, Options.Root,
                             FS, F);
  Toolkit Found;
  if (!Failure)
    Failure =
        toolkitFor(Compiler.contains('/') ? absolutePath(Compiler, E.Directory)
                                          : Compiler.str(),
                   F.CudaPath)
            .moveInto(Found);
  if (Failure) {
    J.Error = toString(std::move(Failure));
    return J;
  }
  for (const std::string &Flag : F.Unknown)
    note("skipping the unknown flag " + Flag);
  J.Command =
      clangCommand(F, Found, Dialect, spellingOf(Compiler) == Spelling::Nvcc);
  J.CudaVersion = Found.version();
  return J;
}

/// Without that flag, every 'extern' variable of such a project would be
/// blamed.
bool Project::linksDeviceCode(StringRef Folder) {
  if (const auto Known = Relocatable.find(Folder); Known != Relocatable.end())
    return Known->second;
  const std::optional<std::string> Script = findSeparateCompilation(Folder);
  if (Script)
    note("assuming -rdc=true, which " + relativePath(*Script, Options.Root) +
         " asks for");
  const bool Links =
      Script || (Folder != Options.Root && isInside(Folder, Options.Root) &&
                 linksDeviceCode(sys::path::parent_path(Folder)));
  return Relocatable[Folder] = Links;
}

Job Project::jobFor(StringRef File) {
  const std::string Real = realPath(File);
  if (const auto It = Cuda.find(Real); It != Cuda.end())
    return translate(It->second);
  if (Cuda.empty() || Options.ExtraFlags) {
    Entry Guessed{Options.Root, File.str(), {"nvcc"}};
    if (linksDeviceCode(sys::path::parent_path(Real)))
      Guessed.Words.emplace_back("-rdc=true");
    return translate(Guessed);
  }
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
      {Nearest->second.Directory, File.str(), Nearest->second.Words});
}

void Project::addFile(StringRef File, std::vector<Job> &Jobs) {
  const auto [First, Last] = Cuda.equal_range(realPath(File));
  for (const auto &[Path, E] : make_range(First, Last))
    Jobs.push_back(translate(E));
  if (First == Last)
    Jobs.push_back(jobFor(File));
}

void Project::addFolder(StringRef Folder, std::vector<Job> &Jobs) {
  const size_t Before = Jobs.size();
  for (const auto &[Path, E] : Cuda)
    if (Folder.empty() || isInside(Path, Folder) || isInside(E.File, Folder))
      Jobs.push_back(translate(E));
  // A database that was named may belong to a project somewhere else.
  if (Folder.empty() && !Cuda.empty() &&
      !isInside(Cuda.begin()->first, Options.Root))
    return;
  std::vector<std::string> Links;
  const std::vector<std::string> Files =
      findCudaFiles(Folder.empty() ? StringRef(Options.Root) : Folder, Links);
  if (Jobs.size() == Before) {
    for (const std::string &Link : Links)
      note(relativePath(Link, Options.Root) +
           " is a link to another folder; it is checked only if named");
    if (Cuda.empty() && !Files.empty())
      note((Database.empty()
                ? "no compile_commands.json found"
                : "no CUDA entry in " + relativePath(Database, Options.Root)) +
           "; checking the .cu files found, with the flags after '--'");
    for (const std::string &File : Files)
      Jobs.emplace_back(jobFor(File)).IsFound = true;
    return;
  }
  if (const long Unlisted = count_if(Files, [&](const std::string &File) {
        return !Cuda.count(realPath(File));
      }))
    note(Twine(Unlisted) +
         " .cu file(s) are not in the database; they are checked "
         "only if included, or named on the command line");
}

std::vector<Job> Project::jobsAround(const std::vector<std::string> &Folders) {
  std::vector<Job> Jobs;
  if (hasCudaEntries())
    addFolder("", Jobs);
  else
    for (const std::string &Folder : Folders)
      addFolder(Folder, Jobs);
  return Jobs;
}

Expected<std::vector<Job>> Project::jobs(ArrayRef<std::string> Paths) {
  std::vector<Job> Jobs;
  if (Paths.empty())
    addFolder(Scope, Jobs);
  for (const std::string &Given : Paths) {
    const std::string Path = absolutePath(Given, Options.Root);
    const size_t Before = Jobs.size();
    if (!sys::fs::exists(Path))
      return failure(Given + ": no such file or folder");
    if (sys::fs::is_directory(Path)) {
      addFolder(realPath(Path), Jobs);
      continue;
    }
    if (StringRef(Path).ends_with(".cu") || Cuda.count(realPath(Path)) ||
        (ExtraFlagsSayCuda && !isHeader(Path)))
      addFile(Path, Jobs);
    else if (isHeader(Path))
      Headers.push_back(realPath(Path));
    else
      note(Given + " is not compiled as CUDA; passing over it");
    for (Job &J : drop_begin(Jobs, Before))
      J.IsNamed = true;
  }
  if (!Headers.empty()) {
    const size_t Before = Jobs.size();
    addFolder("", Jobs);
    for (Job &J : drop_begin(Jobs, Before))
      J.IsCarrier = true;
  }
  std::set<std::pair<std::string, std::vector<std::string>>> Seen;
  erase_if(Jobs, [&](const Job &J) {
    return !Seen.emplace(realPath(J.File), J.Command).second;
  });
  return Jobs;
}

} // namespace cusym
