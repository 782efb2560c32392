// Gets each file's questions answered by the other files of its program.
//
// A file whose text suggests that it has an answer is parsed with the question
// as its briefing, and may raise questions of its own. A file that gets answers
// is checked again with those. Briefings are part of the cache's keys, so a
// change in one file refreshes exactly the results that depend on it.
#ifndef CUSYM_CLI_INQUIRY_H
#define CUSYM_CLI_INQUIRY_H

#include "cli/Program.h"
#include "cli/SourceTexts.h"
#include "driver/Batch.h"
#include <deque>

namespace cusym {

class Inquiry {
public:
  explicit Inquiry(Batch &Parser) : Parser(Parser) {}

  /// Brings the outcomes of \p P up to date with what its files tell each
  /// other. Its jobs may then be copies that live as long as this object.
  llvm::Error settle(Program &P);

private:
  /// A file that may be asked, whether or not the run checks it.
  struct Party {
    Job Own;
    std::map<std::string, Question> Asked = {};
    /// Of the last parse with those questions.
    Outcome Last = {};
  };
  /// A file that has a question, or that has given a reply.
  struct Voice {
    const Job *File;
    const Outcome *Said;
    const Standing *Stands;
  };

  void findParties(const Program &P);
  llvm::ArrayRef<const Job *> performersOf(llvm::ArrayRef<Operation> What);
  const std::vector<Party *> &candidatesFor(const OpenQuestion &Q);
  bool put(const Job &Asker, const Outcome &Said);
  bool hasMain(const Job &J) {
    return Texts.functionsOf(J.Reads.Files[0]).contains("main");
  }
  bool concerns(const OpenQuestion &Q, const Job &Asker, const Job &Other);
  bool isElsewhere(const Job &Own, const Job &Other);
  bool mayOthersPerform(const Job &Own, llvm::ArrayRef<Operation> What);
  const Voice *definerFor(const Voice &User, llvm::ArrayRef<Voice> All);
  std::optional<Answer> answer(const OpenQuestion &Q, const Voice &Asker);
  std::vector<Answer> answersFor(const Job &Asker, const Outcome &Said);

  Batch &Parser;
  SourceTexts Texts;
  /// By real path.
  std::map<std::string, Party> Parties;
  std::map<std::string, std::vector<Party *>> Candidates;
  std::map<std::vector<Operation>, std::vector<const Job *>> Performers;
  llvm::StringMap<bool> FoldersWithMain;
  std::deque<Job> Briefed;
};

} // namespace cusym

#endif
