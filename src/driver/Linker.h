// Links the summaries of a run's files, and brings their findings up to date.
//
// A file is first checked on its own. Where the linked program then needs a
// name that only an unread file has in its text, that file is summarised as
// well. At the end, a file is parsed once more only if the program has a fault
// for it, or resolves one of its lookups.
#ifndef CUSYM_DRIVER_LINKER_H
#define CUSYM_DRIVER_LINKER_H

#include "driver/Batch.h"
#include "driver/Program.h"
#include "driver/SourceTexts.h"

namespace cusym {

class Linker : private Surroundings {
public:
  explicit Linker(Batch &Parser) : Parser(Parser) {}

  /// Updates the outcomes of \p P, with \p Changed in place of those files.
  llvm::Error link(Program &P, const Overlay &Changed = {});

  /// What the last link knows of each device variable, for a reader.
  const std::vector<std::string> &facts() const { return Facts; }

private:
  /// A file of the project, whether or not the run checks it.
  struct Candidate {
    Job Own;
    /// Of the parse for its summary, if the run's own did not give one.
    std::optional<Outcome> Read = std::nullopt;
    std::optional<FileId> Linked = std::nullopt;
  };
  struct Member {
    const Job *File;
    const Outcome *Said;
  };

  std::optional<std::vector<FileId>>
  filesNaming(FileId From, const summary::Entity &E, Naming How) override;
  bool mayOthersPerform(FileId From, llvm::ArrayRef<Operation> What) override;
  std::optional<FileId> sourceOfModule(FileId From,
                                       llvm::StringRef Module) override;
  bool mayBeLinked(FileId A, FileId B) override;
  bool liesBesideMain(FileId File) override {
    return liesBesideMain(*Members[File].File);
  }
  bool isElsewhere(FileId Own, FileId Other) override {
    return isElsewhere(*Members[Own].File, *Members[Other].File);
  }

  std::map<std::string, Candidate> &sources();
  void chooseMembers();
  void findMembers();
  void indexSources();
  const std::vector<Candidate *> &candidatesFor(const summary::Entity &E,
                                                Naming How);
  llvm::ArrayRef<Candidate *> partnersAmong(llvm::ArrayRef<Candidate *> All,
                                            FileId From);
  bool hasMain(const Job &J);
  bool liesBesideMain(const Job &J);
  bool isElsewhere(const Job &Own, const Job &Other);
  bool mayShareProgram(const Job &Own, const Job &Other,
                       llvm::StringRef Header);
  std::vector<const Job *> takeReached(Program &P, const LinkedProgram &Linked);
  llvm::Error readMissing(const Overlay &Changed);

  Batch &Parser;
  const Program *Run = nullptr;
  SourceTexts Texts;
  /// By real path. They are looked for only once something needs them.
  std::optional<std::map<std::string, Candidate>> Sources;
  /// For each file, the sources that may read it; of how many sources.
  llvm::StringMap<std::vector<llvm::StringRef>> Readers;
  size_t IndexedCount = 0;
  std::map<std::vector<Operation>, std::vector<const Job *>> Performers;
  std::vector<Member> Members;
  /// The files that a fact was found to depend on, and those of them that have
  /// not been read.
  llvm::StringSet<> Needed;
  llvm::SetVector<Candidate *> Missing;
  std::map<std::tuple<std::string, std::string, std::string, Naming>,
           std::vector<Candidate *>>
      Candidates;
  /// How many members define each function, and what partnersAmong() has found.
  std::map<uint64_t, size_t> Definers;
  std::map<std::pair<const void *, uint64_t>, std::vector<Candidate *>>
      Partners;
  llvm::StringMap<bool> FoldersWithMain;
  /// The source of each module, by its name and the file that loads it.
  std::map<std::pair<std::string, std::string>, std::string> Modules;
  std::vector<std::string> Facts;
};

} // namespace cusym

#endif
