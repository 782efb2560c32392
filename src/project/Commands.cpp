// The part of Project that makes the command for one file.
#include "cusym/runtime/RuntimeApi.h"
#include "project/Project.h"
#include "support/Files.h"
#include "support/Git.h"
#include "support/Installation.h"
#include "toolchain/Python.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/Path.h"
#include "llvm/Support/Process.h"

using namespace llvm;

namespace cusym {

Expected<Toolkit> Project::toolkitFor(Platform Wanted, StringRef Compiler,
                                      StringRef Named) {
  const std::string Key =
      (Compiler + (Wanted == Platform::Hip ? "\nhip\n" : "\n") + Named).str();
  if (const auto It = Toolkits.find(Key); It != Toolkits.end())
    return It->second;
  std::optional<Toolkit> Found;
  if (Wanted == Platform::Hip) {
    if (Error E = Toolkit::findHip(Compiler, Named).moveInto(Found))
      return E;
  } else if (isNvcc(Compiler) && Compiler.contains('/')) {
    // A bare "nvcc" says less about the toolkit than --cuda-path does.
    Found = Toolkit::of(Compiler);
  }
  for (const StringRef Root : {StringRef(Options.CudaPath), Named})
    if (!Found && !Root.empty())
      Found = Toolkit::at(Root);
  if (!Found)
    if (Error E = Toolkit::find().moveInto(Found))
      return E;
  return Toolkits[Key] = Found.value_or(Toolkit());
}

const std::string &Project::workTreeAround(StringRef Folder) const {
  const auto [Known, IsNew] = WorkTrees.try_emplace(Folder);
  if (IsNew)
    Known->second = workTreeOf(Folder).value_or("");
  return Known->second;
}

std::string Project::topOf(StringRef Real) const {
  std::string Top = workTreeAround(ownFolder(Real));
  for (const StringRef Folder :
       {StringRef(Own.Folder), StringRef(Options.Root)})
    if (Top.empty() && !Folder.empty() && isInside(Real, Folder))
      Top = Folder;
  for (const std::string &Folder : NamedFolders)
    if (Top.empty() && isInside(Real, Folder))
      Top = Folder;
  return Top.empty() ? sys::path::parent_path(Real).str() : Top;
}

Project::Checkout &Project::checkoutOf(StringRef File) {
  const std::string Top = topOf(realPath(File));
  return Checkouts.try_emplace(Top, Top).first->second;
}

std::vector<std::string> Project::anchorsOf(const Job &J) const {
  std::string Top = Own.Folder.empty() ? Options.Root : Own.Folder;
  if (const std::string &Tree = workTreeAround(Top); !Tree.empty())
    Top = Tree;
  if (!isInside(J.File, Top) || Top == "/") {
    // All that is known of a project elsewhere is where its file is compiled.
    StringRef Shared = sys::path::parent_path(J.File);
    while (!Shared.empty() && !isInside(J.Directory, Shared))
      Shared = sys::path::parent_path(Shared);
    Top = workTreeOf(J.File).value_or(Shared.str());
  }
  std::vector<std::string> Anchors{Top};
  if (!BuildFolder.empty() && !isInside(BuildFolder, Top) &&
      !isInside(Top, BuildFolder))
    Anchors.push_back(BuildFolder);
  erase_if(Anchors, [](StringRef Folder) { return Folder.size() < 2; });
  return Anchors;
}

/// Takes from \p Stated what is safe to assume on this machine.
static void adopt(const Flags &Stated, StringRef Top, Flags &Into) {
  for (size_t I = 0; I < Stated.Args.size(); ++I) {
    const StringRef Flag = Stated.Args[I];
    if (Flag == "-I" || Flag == "-isystem" || Flag == "-include") {
      const std::string Path = realPath(Stated.Args[++I]);
      if (sys::fs::exists(Path) && (isInside(Path, Top) || Flag != "-include"))
        Into.Args.insert(
            Into.Args.end(),
            {isInside(Path, Top) ? Flag.str() : "-idirafter", Path});
    } else if (Flag.starts_with("-D") || Flag.starts_with("-U") ||
               Flag == "-fgpu-rdc" || Flag.starts_with("-std=")) {
      Into.Args.push_back(Flag.str());
    }
  }
  if (!Stated.Language.empty())
    Into.Language = Stated.Language;
}

/// The flags that build files state for \p J. Adds their hints to \p Path.
Flags Project::assumeFlags(Job &J, SearchPath &Path) {
  Checkout &C = checkoutOf(J.File);
  Flags All;
  for (const Statement *S : C.Builds.about(realPath(J.File))) {
    Flags Stated;
    consumeError(translateFlags(S->Words, Spelling::Nvcc, S->Directory,
                                *vfs::getRealFileSystem(), Stated));
    OptionsFiles.insert(Stated.OptionsFiles.begin(), Stated.OptionsFiles.end());
    const size_t Before = All.Args.size();
    adopt(Stated, C.Files.top(), All);
    append_range(Path.Preferred, S->Hints);
    J.Reads.Undecided.insert(S->Undecided.begin(), S->Undecided.end());
    if (All.Args.size() != Before)
      J.Assumptions.push_back(relativePath(S->Origin, Options.Root) +
                              " gives " +
                              join(drop_begin(All.Args, Before), " "));
  }
  append_range(Path.Preferred, C.Builds.cmake().Exports);
  const auto &Values = C.Builds.cmake().Values;
  const std::string Real = realPath(J.File);
  for (StringRef Folder = Real; !Folder.empty() && !Path.Values;
       Folder = sys::path::parent_path(Folder))
    if (const auto It = Values.find(Folder); It != Values.end())
      Path.Values = &It->second;
  Path.Configured = C.Builds.cmake().Headers;
  return All;
}

/// Adds the folders of \p Command to \p Path. The toolkit's comes first.
static void addFolders(ArrayRef<std::string> Command, const Toolkit &Cuda,
                       SearchPath &Path) {
  Path.Libraries = {Cuda.Include};
  for (const auto &[Flag, Folder] : zip(Command, drop_begin(Command)))
    if (Flag == "-iquote")
      Path.Quoted.push_back(Folder);
    else if (Flag == "-I" && !isInside(realPath(Folder), Cuda.Include))
      Path.Angled.push_back(Folder);
    else if (Flag == "-isystem" || Flag == "-idirafter")
      Path.Libraries.push_back(Folder);
  for (const StringRef Name : {"CPATH", "CPLUS_INCLUDE_PATH"}) {
    const std::string List = sys::Process::GetEnv(Name).value_or("");
    for (const StringRef Folder : split(List, ':'))
      if (!Folder.empty() && !isInside(realPath(Folder), Cuda.Include))
        (Name == "CPATH" ? Path.Angled : Path.Libraries)
            .push_back(Folder.str());
  }
  Path.Libraries.insert(
      Path.Libraries.end(),
      {resourceFolder() + "/include", "/usr/local/include", "/usr/include"});
}

/// Follows the includes of \p J, and adds what its command lacks for them.
void Project::complete(Job &J, const Toolkit &Cuda, SearchPath Path) {
  addFolders(J.Command, Cuda, Path);
  Path.FollowsLibraries = Options.FollowsLibraries;
  for (const auto &[Flag, Folder] : zip(J.Command, drop_begin(J.Command)))
    if (Options.FollowsLibraries &&
        (Flag == "-isystem" || Flag == "-idirafter") &&
        Folder != dialectFolder() && !isInside(realPath(Folder), Cuda.Include))
      Path.Angled.push_back(Folder);
  std::vector<std::string> Forced;
  for (const auto &[Flag, File] : zip(J.Command, drop_begin(J.Command)))
    if (Flag == "-include" || Flag == "-imacros")
      Forced.push_back(File);
  std::set<std::string> Undecided = std::move(J.Reads.Undecided);
  J.Reads = Graph.closureOf(J.File, Forced, Path);
  J.Reads.Undecided.merge(Undecided);
  if (Path.Own && !J.Reads.Unresolved.empty()) {
    if (!Python)
      Python = pythonIncludeFolders();
    if (any_of(*Python, [&](StringRef Folder) {
          return any_of(J.Reads.Unresolved, [&](StringRef Name) {
            return sys::fs::is_regular_file(Folder + "/" + Name);
          });
        }))
      for (const std::string &Folder : *Python)
        J.Reads.Flags.insert(J.Reads.Flags.end(), {"-idirafter", Folder});
  }
  append_range(J.Command, J.Reads.Flags);
  if (!J.Reads.Flags.empty())
    J.Assumptions.push_back("its headers are found with " +
                            join(J.Reads.Flags, " "));
  for (const auto &[Tried, Meant] : J.Reads.Redirections)
    J.Assumptions.push_back(relativePath(Tried, Options.Root) + " stands for " +
                            relativePath(Meant, Options.Root));
  if (!J.Reads.Doubt.empty())
    J.Assumptions.push_back(J.Reads.Doubt);
  if (J.Reads.HasReferences && Cuda.Is == Platform::Cuda && Cuda.Major >= 12)
    J.Command.insert(std::next(find(J.Command, "-include"), 2),
                     {"-include", "cusym_references.h"});
}

/// The libraries of CUDA 13 need C++17. A fix might then use it too, and break
/// the project's own build.
static void raiseStandard(Job &J, const Flags &Stated, const Toolkit &Cuda) {
  auto IsOld = [](StringRef Flag) {
    return Flag.starts_with("-std=") &&
           is_contained({"11", "0x", "14", "1y"}, Flag.take_back(2));
  };
  const auto Old = find_if(Stated.Args, IsOld);
  if (Old == Stated.Args.end() ||
      none_of(J.Reads.FromLibraries, [&](StringRef Name) {
        return !is_contained(J.Command, (LibraryHeaderFlag + Name).str()) &&
               (Name.starts_with("cooperative_groups") ||
                sys::fs::exists(Cuda.Include + "/cccl/" + Name));
      }))
    return;
  J.Reads.Doubt = "the build states " + *Old +
                  ", but this toolkit's libraries need C++17; pass --cuda-path "
                  "for the project's own";
  J.Assumptions.push_back(J.Reads.Doubt);
  erase(J.Command, *Old);
}

/// Adds the flags of the environment, the settings and the command line.
Error Project::addFlags(const Entry &E, Flags &F) {
  const size_t At = compilerPosition(E.Words);
  const Spelling From = spellingOf(ArrayRef(E.Words).drop_front(At));
  vfs::FileSystem &FS = *vfs::getRealFileSystem();
  auto Setting = [&](StringRef Name) {
    return splitCommand(
        From == Spelling::Nvcc ? sys::Process::GetEnv(Name).value_or("") : "");
  };
  std::vector<std::string> Words = Setting("NVCC_PREPEND_FLAGS");
  append_range(Words, drop_begin(E.Words, At + 1));
  append_range(Words, Setting("NVCC_APPEND_FLAGS"));
  if (Error Failure = translateFlags(Words, From, E.Directory, FS, F))
    return Failure;
  Expected<const Settings &> Nearest = settingsOf(E.File);
  if (!Nearest)
    return Nearest.takeError();
  const Settings &Used = Nearest->Folder.empty() ? Own : *Nearest;
  if (Error Failure =
          translateFlags(Used.Flags, Spelling::Nvcc, Used.Folder, FS, F))
    return Failure;
  return translateFlags(Options.ExtraFlags.value_or(std::vector<std::string>()),
                        Spelling::Nvcc, Options.Root, FS, F);
}

/// Whether \p J, which may be built for either runtime, is built for HIP.
static bool prefersHip(const Job &J) {
  return J.Reads.UsesHip ||
         (J.Reads.MayUseHip &&
          (!J.Reads.MayUseCuda || any_of(J.Command, [](StringRef Flag) {
            return Flag.consume_front("-D") && !Flag.ends_with("=0") &&
                   namesHip(Flag.split('=').first);
          })));
}

Job Project::translate(const Entry &E, Origin From, const SearchPath &Path) {
  const ArrayRef<std::string> Words =
      ArrayRef(E.Words).drop_front(compilerPosition(E.Words));
  if (isHipcc(Words[0]) ||
      ((From != Origin::CudaEntry || !isNvcc(Words[0])) && isHipSource(E.File)))
    return translateFor(Platform::Hip, E, From, Path);
  Job J = translateFor(Platform::Cuda, E, From, Path);
  // A command for nvcc takes HIP through its back end for NVIDIA.
  const bool IsGiven =
      From == Origin::CudaEntry && Cuda.count(realPath(E.File));
  if ((IsGiven && spellingOf(Words) == Spelling::Nvcc) ||
      (J.Error.empty() && !prefersHip(J)) ||
      is_contained(J.Command, "-D__HIP_PLATFORM_NVIDIA__"))
    return J;
  Job ForHip = translateFor(Platform::Hip, E, From, Path);
  // Code for both is read with the runtime whose headers are installed.
  if (J.Error.empty() && !ForHip.Error.empty() && !J.Reads.UsesHip)
    return J;
  return J.Error.empty() || ForHip.Reads.MayUseHip ||
                 any_of(Graph.outlineOf(E.File).Includes, isHipRuntime)
             ? ForHip
             : J;
}

/// Adds the flags that the installed PyTorch puts before an extension's own.
void Project::addTorchFlags(Job &J) {
  if (!is_contained(J.Command, TorchExtensionFlag) &&
      none_of(J.Reads.Unresolved, [](StringRef Name) {
        return Name.starts_with("torch/") || Name.starts_with("ATen/");
      }))
    return;
  if (!TorchFlags)
    TorchFlags = torchFlags();
  const auto Default = find(J.Command, DefaultStandard);
  if (TorchFlags->empty() || Default == J.Command.end())
    return;
  J.Command.insert(std::next(Default), TorchFlags->begin(), TorchFlags->end());
  J.Assumptions.push_back("the installed PyTorch gives " +
                          join(*TorchFlags, " "));
}

Job Project::translateFor(Platform Wanted, const Entry &E, Origin From,
                          SearchPath Path) {
  Job J;
  J.File = E.File;
  J.Directory = sys::fs::is_directory(E.Directory) ? E.Directory : Options.Root;
  J.Anchors = anchorsOf(J);
  const bool IsAssumed = From == Origin::Found || From == Origin::Named;
  if (IsAssumed || IsMoved)
    Path.Own = &checkoutOf(E.File).Files;
  const Flags Stated =
      IsAssumed && !cellOf(E.File) ? assumeFlags(J, Path) : Flags();
  const StringRef Compiler = E.Words[compilerPosition(E.Words)];
  Flags F;
  Toolkit Found;
  Error Failure = addFlags(E, F);
  OptionsFiles.insert(F.OptionsFiles.begin(), F.OptionsFiles.end());
  if (F.Language == "hip")
    Wanted = Platform::Hip;
  if (!Failure)
    Failure =
        toolkitFor(Wanted,
                   Compiler.contains('/') ? absolutePath(Compiler, E.Directory)
                                          : Compiler.str(),
                   F.CudaPath)
            .moveInto(Found);
  if (Failure) {
    J.Error = toString(std::move(Failure));
    return J;
  }
  for (const std::string &Flag : F.Unknown)
    note("skipping the unknown flag " + Flag);
  J.IsHost = From == Origin::HostEntry ||
             (IsAssumed && (isCxxSource(E.File) || isCSource(E.File)) &&
              !ExtraFlagsSayCuda && Stated.Language != "cu" &&
              !Graph.outlineOf(E.File).HasCudaSyntax &&
              // hipcc compiles any C++ file as HIP.
              (Wanted != Platform::Hip || isCSource(E.File)));

  // A file that is named with its flags is taken to have all that it needs.
  J.IsLinkUnknown = IsAssumed && (From == Origin::Found || !Options.ExtraFlags);
  Path.SeeksOptional = J.IsLinkUnknown;
  std::vector<std::string> Assumed = Stated.Args;
  if (F.SaysRelocatable || J.IsHost) {
    erase(Assumed, "-fgpu-rdc");
    erase(Assumed, "-D__CUDACC_RDC__");
  } else if (J.IsLinkUnknown) {
    Assumed.emplace_back("-fgpu-rdc");
  }
  const std::vector<std::string> Given = F.Args;
  // What was given wins: the last of two macros, and the first of two folders.
  for (size_t I = 0, Front = 0; I < Assumed.size(); ++I)
    if (is_contained({"-I", "-isystem", "-idirafter", "-include"}, Assumed[I]))
      F.Args.insert(F.Args.end(), {Assumed[I], Assumed[++I]});
    else
      F.Args.insert(F.Args.begin() + static_cast<long>(Front++), Assumed[I]);

  J.Command =
      J.IsHost
          ? hostCommand(F, Found, isCSource(E.File))
          : clangCommand(F, Found,
                         spellingOf(ArrayRef(E.Words).drop_front(
                             compilerPosition(E.Words))) == Spelling::Nvcc);
  complete(J, Found, std::move(Path));
  raiseStandard(J, Stated, Found);
  if (IsAssumed)
    addTorchFlags(J);
  if (IsAssumed && !cellOf(E.File))
    J.Reads.Unsettled =
        checkoutOf(E.File).Builds.macrosAround(realPath(E.File));
  auto Settle = [](ArrayRef<std::string> Flags, std::set<std::string> &Names) {
    for (StringRef Flag : Flags)
      if (Flag.consume_front("-D") || Flag.consume_front("-U"))
        Names.erase(Flag.split('=').first.str());
  };
  Settle(F.Args, J.Reads.Unsettled);
  Settle(Given, J.Reads.Undecided);
  J.Reads.Unsettled.insert(J.Reads.Undecided.begin(), J.Reads.Undecided.end());
  if (!J.Reads.Undecided.empty())
    J.Assumptions.push_back("its build files leave these macros undecided: " +
                            join(J.Reads.Undecided, ", "));
  return J;
}

/// \p E itself, unless it is nvcc's, whose flags clang would refuse.
Entry Project::hostCommandFor(const Entry &E) {
  if (!isNvcc(E.Words[compilerPosition(E.Words)]) || !isCxxSource(E.File))
    return E;
  const Job J = translate(E, Origin::HostEntry);
  return J.Error.empty() ? entryOf(J) : E;
}

std::vector<Entry> Project::hostCommands() {
  std::vector<Entry> Commands;
  Commands.reserve(Host.size());
  for (const Entry &E : Host)
    Commands.push_back(hostCommandFor(E));
  return Commands;
}

bool Project::needsTranslation(StringRef File) const {
  const std::string Real = realPath(File);
  return isCudaSource(File) || File.ends_with(".cuh") || Cuda.count(Real) ||
         (isHeader(File) && hasCudaEntries()) || ExtraFlagsSayCuda ||
         any_of(Host, [&](const Entry &E) {
           return isNvcc(E.Words[compilerPosition(E.Words)]) &&
                  realPath(E.File) == Real;
         });
}

Expected<std::vector<Entry>> Project::commandsFor(StringRef File) {
  const std::string Real = realPath(File);
  std::vector<Entry> Commands;
  const bool IsC = isCSource(File) && !ExtraFlagsSayCuda;
  if (!Cuda.count(Real) && (IsC || !Options.ExtraFlags))
    for (const Entry &E : Host)
      if (realPath(E.File) == Real)
        Commands.push_back(hostCommandFor(E));
  if (Commands.empty() && IsC && !Cuda.count(Real))
    Commands.push_back({Options.Root, Real, {"cc", "-c", Real}});
  std::vector<Job> Jobs;
  if (Commands.empty())
    addFile(absolutePath(File), Jobs);
  for (const Job &J : Jobs) {
    if (!J.Error.empty())
      return failure(File + ": " + J.Error);
    Commands.push_back(entryOf(J));
  }
  return Commands;
}

Entry entryOf(const Job &J) {
  Entry E{J.Directory, J.File, J.Command};
  E.Words.insert(E.Words.end(), {"-c", J.File});
  return E;
}

} // namespace cusym
