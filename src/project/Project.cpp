#include "project/Project.h"
#include "support/Files.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/Path.h"
#include "llvm/Support/Process.h"

using namespace llvm;

namespace cusym {

static bool isHeader(StringRef File) {
  return is_contained(
      {".cuh", ".h", ".hpp", ".hh", ".hxx", ".inl", ".inc", ".ipp", ".tpp"},
      sys::path::extension(File));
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
