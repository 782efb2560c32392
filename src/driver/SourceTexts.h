// What the text of a project's files shows, to choose the few that are worth
// parsing for a question.
#ifndef CUSYM_DRIVER_SOURCETEXTS_H
#define CUSYM_DRIVER_SOURCETEXTS_H

#include "cusym/runtime/RuntimeApi.h"
#include "project/Job.h"
#include "llvm/ADT/StringSet.h"

namespace cusym {

class SourceTexts {
public:
  /// How often \p Word stands in \p File, outside comments.
  unsigned count(llvm::StringRef File, llvm::StringRef Word) {
    return of(File).Words.lookup(Word);
  }
  /// The words of \p File that come before parameters and a body.
  const llvm::StringSet<> &functionsOf(llvm::StringRef File) {
    return of(File).Functions;
  }
  /// Reads \p File, unless that has been done.
  void add(llvm::StringRef File) { of(File); }
  /// Those of the files read so far that have \p Word.
  llvm::ArrayRef<llvm::StringRef> filesWith(llvm::StringRef Word) {
    return Files[Word];
  }
  /// Whether one of the files of \p J may declare \p Word outside any class.
  bool mayDeclare(const Job &J, llvm::StringRef Word);
  /// Whether one of the files of \p J names a function that does one of \p
  /// What.
  bool mayPerform(const Job &J, llvm::ArrayRef<Operation> What);

private:
  struct Text {
    llvm::StringMap<unsigned> Words;
    llvm::StringSet<> Functions, Declarable;
    std::set<Operation> Operations;
  };

  const Text &of(llvm::StringRef File);

  llvm::StringMap<Text> Known;
  llvm::StringMap<std::vector<llvm::StringRef>> Files;
};

} // namespace cusym

#endif
