// Decides which files to parse, and with which command.
#ifndef CUSYM_PROJECT_PROJECT_H
#define CUSYM_PROJECT_PROJECT_H

#include "project/BuildFiles.h"
#include "project/Database.h"
#include "project/Exclusions.h"
#include "project/Job.h"
#include "project/Settings.h"
#include "support/Notebook.h"
#include "toolchain/Toolkit.h"

namespace cusym {

struct ProjectOptions {
  /// Where the search for a database and for files starts.
  std::string Root;
  /// A build folder or a database; found if empty.
  std::string Build;
  std::string CudaPath;
  /// In nvcc's or clang's spelling. Unset differs from empty: with flags given,
  /// a file that the database lacks borrows none from its neighbours.
  std::optional<std::vector<std::string>> ExtraFlags;
  std::vector<std::string> Exclude = {};
  /// Whether a job's closure goes on through the headers of -isystem.
  bool FollowsLibraries = false;
  /// Whether every C++ and C file is wanted, as it is for ordinary pointers.
  bool WantsHostFiles = false;
  /// Whether cells get jobs. They are no files to any program but the command.
  bool WantsNotebooks = false;
};

/// \p J as an entry of a database for clang's own tools.
Entry entryOf(const Job &J);

/// Whether a glance at the text of a notebook shows a sign of CUDA.
bool mayHoldCuda(llvm::StringRef NotebookText);
/// Whether \p Cell is one of those that are read as source files.
bool isCheckedCell(const Notebook::Cell &Cell);

class Project {
public:
  /// The settings are looked for from the first of \p Paths, or from the root.
  static llvm::Expected<Project> open(ProjectOptions Options,
                                      llvm::ArrayRef<std::string> Paths = {});
  /// As open(), but where that finds no commands and none were given, takes the
  /// database of a project above \p Paths or the root.
  static llvm::Expected<Project> openAround(const ProjectOptions &Options,
                                            llvm::ArrayRef<std::string> Paths);

  /// The jobs for files, folders and headers; for the whole project if none.
  llvm::Expected<std::vector<Job>> jobs(llvm::ArrayRef<std::string> Paths);
  /// The jobs of the whole database or, without one, of the checkouts that hold
  /// \p Files. Those that are left out of a check are among them.
  std::vector<Job> jobsAround(const std::set<std::string> &Files);
  /// How many source files of the checkout that holds \p Near seem, from their
  /// text, to define a function with the unqualified name \p Function.
  size_t countDefinitions(llvm::StringRef Function, llvm::StringRef Near);
  /// See BuildFiles::sourceOfModule.
  std::string sourceOfModule(llvm::StringRef Module, llvm::StringRef User);
  /// The files that look like GPU source where jobs() searched, or that were
  /// named to it, and that are not among those \p Read. Each comes with the
  /// reason.
  std::map<std::string, std::string>
  uncheckedFiles(const llvm::StringSet<> &Read);
  /// Whether the real path \p File lies in the project that jobs() was asked
  /// about, so that a fix may change it.
  bool owns(llvm::StringRef File) const;
  /// Whether flags of a job were looked for in the file or under the folder
  /// \p Real, because a command or a build file names it.
  bool takesFlagsFrom(llvm::StringRef Real) const;
  /// Whether \p File is not left out.
  bool isWanted(llvm::StringRef File);
  /// The job for \p File, whether or not the database has it.
  Job jobFor(llvm::StringRef File);

  /// Whether clang's own tools need cusym to make the command for \p File.
  bool needsTranslation(llvm::StringRef File) const;
  /// The commands with which those tools can read \p File.
  llvm::Expected<std::vector<Entry>> commandsFor(llvm::StringRef File);
  /// The same for all of the database's files that are not CUDA.
  std::vector<Entry> hostCommands();

  /// The database's path, or empty.
  const std::string &database() const { return Database; }
  /// The folder that the commands come from, or empty.
  const std::string &buildFolder() const { return BuildFolder; }
  /// Whether that was found only by looking outside the root.
  bool isAbove() const { return !Scope.empty(); }
  bool wantsHostFiles() const { return Options.WantsHostFiles; }
  bool hasCudaEntries() const { return !Cuda.empty(); }
  const Settings &settings() const { return Own; }
  const Exclusions &exclusions() const { return Others; }
  /// The headers among the paths given to jobs().
  const std::vector<std::string> &headers() const { return Headers; }
  /// What the user should know about how files and flags were chosen.
  const std::vector<std::string> &notes() const { return Notes; }

private:
  /// Where the command for a file comes from: the database, or nowhere.
  enum class Origin { CudaEntry, HostEntry, Found, Named };

  struct Checkout {
    explicit Checkout(llvm::StringRef Top) : Files(Top), Builds(Files) {}
    Repository Files;
    BuildFiles Builds;
  };

  explicit Project(ProjectOptions Options) : Options(std::move(Options)) {}

  // In Discovery.cpp.
  llvm::Error load(llvm::StringRef Start);
  llvm::Expected<const Settings &> settingsOf(llvm::StringRef Path);
  llvm::Error discover();
  llvm::Error read(std::string Build);
  bool bringHere();

  // In Commands.cpp.
  Job translate(const Entry &E, Origin From, const SearchPath &Path = {});
  Job translateFor(Platform Wanted, const Entry &E, Origin From,
                   SearchPath Path);
  void addTorchFlags(Job &J);
  Entry hostCommandFor(const Entry &E);
  llvm::Error addFlags(const Entry &E, Flags &F);
  Flags assumeFlags(Job &J, SearchPath &Path);
  void complete(Job &J, const Toolkit &Cuda, SearchPath Path);
  /// The top folder of the project that holds the real path \p Real.
  std::string topOf(llvm::StringRef Real) const;
  const std::string &workTreeAround(llvm::StringRef Folder) const;
  Checkout &checkoutOf(llvm::StringRef File);
  std::vector<std::string> anchorsOf(const Job &J) const;
  llvm::Expected<Toolkit> toolkitFor(Platform Wanted, llvm::StringRef Compiler,
                                     llvm::StringRef Named);

  // In Notebooks.cpp.
  void addNotebook(llvm::StringRef File, std::vector<Job> &Jobs);

  Job jobFor(llvm::StringRef File, Origin From);
  /// The jobs of files that were listed. A run may list a folder several times.
  const Job &listedJob(const Entry &E, Origin From);
  const Job &listedJob(llvm::StringRef File);
  /// Whether \p File is C++ or C with a call that is wanted or, where no
  /// database says otherwise and it \p MayBeCuda, is compiled as CUDA.
  bool isCxxToCheck(llvm::StringRef File, bool MayBeCuda);
  void followGit(llvm::StringRef Path);
  std::string sourceFolder() const;
  void addHomes(llvm::ArrayRef<std::string> Paths);
  void addEntries(llvm::StringRef Folder, std::vector<Job> &Jobs);
  void addFolder(llvm::StringRef Folder, std::vector<Job> &Jobs);
  void addFile(llvm::StringRef File, std::vector<Job> &Jobs);
  void note(const llvm::Twine &Text);

  ProjectOptions Options;
  /// Those of the run, and all that were met, by their file.
  Settings Own;
  std::map<std::string, Settings> AllSettings;
  std::string Database, BuildFolder;
  /// The folder to check when no path is given; empty for the whole database.
  std::string Scope;
  /// By real path.
  std::multimap<std::string, Entry> Cuda;
  std::vector<Entry> Host;
  /// Whether the database was written where the project lay elsewhere.
  bool IsMoved = false;
  bool ExtraFlagsSayCuda = false;

  Exclusions Others;
  /// Whether files that are left out get jobs all the same.
  bool WantsAll = false;
  /// The top folders of what the user asked about.
  std::vector<std::string> Homes;
  /// The folders in which every GPU source is wanted, and the files that were
  /// named or listed and got no job.
  std::set<std::string> Searched, PassedOver;
  llvm::StringSet<> OptionsFiles;

  std::map<const Entry *, Job> JobsOfEntries;
  llvm::StringMap<Job> JobsOfFiles;
  /// For each folder, the nearest file of settings and the nearest working
  /// tree.
  llvm::StringMap<std::string> SettingsFiles;
  mutable llvm::StringMap<std::string> WorkTrees;
  IncludeGraph Graph;
  std::map<std::string, Checkout> Checkouts;
  std::map<std::string, Toolkit> Toolkits;
  std::optional<std::vector<std::string>> Python, TorchFlags;
  std::vector<std::string> NamedFolders, Headers, Notes;
  std::set<std::string> Noted;
};

} // namespace cusym

#endif
