// Decides which files to parse, and with which command.
#ifndef CUSYM_PROJECT_PROJECT_H
#define CUSYM_PROJECT_PROJECT_H

#include "project/Database.h"
#include "toolchain/Toolkit.h"
#include "llvm/ADT/StringMap.h"
#include <map>
#include <set>

namespace cusym {

/// One file to parse.
struct Job {
  std::string File, Directory;
  /// A clang command without the file.
  std::vector<std::string> Command;
  std::string CudaVersion;
  /// Why there is no command, if there is none.
  std::string Error;
  /// Whether the user named this very file.
  bool IsNamed = false;
  /// Whether it was only found in a folder, and so may be a piece of another.
  bool IsFound = false;
  /// Whether it is parsed only in case it includes a header that is wanted.
  bool IsCarrier = false;
};

struct ProjectOptions {
  /// Where the search for a database and for files starts.
  std::string Root;
  /// A build folder or a database; found if empty.
  std::string Build;
  std::string CudaPath;
  /// In nvcc's or clang's spelling. Unset differs from empty: with flags given,
  /// a file that the database lacks borrows none from its neighbours.
  std::optional<std::vector<std::string>> ExtraFlags;
};

class Project {
public:
  static llvm::Expected<Project> open(ProjectOptions Options);
  /// As open(), but where that finds no commands and none were given, takes the
  /// database of a project above \p Paths or the root.
  static llvm::Expected<Project> openAround(const ProjectOptions &Options,
                                            llvm::ArrayRef<std::string> Paths);

  /// The jobs for files, folders and headers; for the whole project if none.
  llvm::Expected<std::vector<Job>> jobs(llvm::ArrayRef<std::string> Paths);
  /// The jobs of the whole database or, without one, those under \p Folders.
  std::vector<Job> jobsAround(const std::vector<std::string> &Folders);
  /// The job for \p File, whether or not the database has it.
  Job jobFor(llvm::StringRef File);

  /// The database's path, or empty.
  const std::string &database() const { return Database; }
  /// The folder that the commands come from, or empty.
  const std::string &buildFolder() const { return BuildFolder; }
  /// Whether that was found only by looking outside the root.
  bool isAbove() const { return !Scope.empty(); }
  bool hasCudaEntries() const { return !Cuda.empty(); }
  const std::vector<Entry> &hostEntries() const { return Host; }
  /// The headers among the paths given to jobs().
  const std::vector<std::string> &headers() const { return Headers; }
  /// What the user should know about how files and flags were chosen.
  const std::vector<std::string> &notes() const { return Notes; }

private:
  explicit Project(ProjectOptions Options) : Options(std::move(Options)) {}

  llvm::Error load();
  llvm::Error discover();
  llvm::Error read(std::string Build);
  Job translate(const Entry &E);
  bool linksDeviceCode(llvm::StringRef Folder);
  llvm::Expected<Toolkit> toolkitFor(llvm::StringRef Compiler,
                                     llvm::StringRef Named);
  void addFolder(llvm::StringRef Folder, std::vector<Job> &Jobs);
  void addFile(llvm::StringRef File, std::vector<Job> &Jobs);
  void note(const llvm::Twine &Text);

  ProjectOptions Options;
  std::string Database, BuildFolder, Dialect;
  /// The folder to check when no path is given; empty for the whole database.
  std::string Scope;
  llvm::StringMap<bool> Relocatable;
  /// By real path.
  std::multimap<std::string, Entry> Cuda;
  std::vector<Entry> Host;
  bool ExtraFlagsSayCuda = false;
  std::map<std::string, Toolkit> Toolkits;
  std::vector<std::string> Headers, Notes;
  std::set<std::string> Noted;
};

} // namespace cusym

#endif
