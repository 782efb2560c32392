// Gets the outcome of many files, from the cache or by parsing them in
// parallel.
#ifndef CUSYM_DRIVER_BATCH_H
#define CUSYM_DRIVER_BATCH_H

#include "driver/Parse.h"
#include "driver/Preludes.h"
#include "engine/Configuration.h"

namespace cusym {

struct BatchOptions {
  std::string Checks;
  WorkerLimits Limits;
  bool UseCache = true, UseShortcuts = true;
  /// Whether the first run has all files that may share a variable with its
  /// own.
  bool BeginsWithAll = false;
  /// Told how many are done, of how many, and what they are.
  std::function<void(size_t, size_t, llvm::StringRef)> Progress;
};

class Batch {
public:
  explicit Batch(BatchOptions Options);
  ~Batch();

  /// The program that a file is checked in, and all that this knows for the
  /// file, as an archive.
  struct Link {
    LinkedFile Own;
    std::string Facts;
  };

  /// One outcome for each of \p Jobs, with \p Changed in place of those files.
  /// \p What is their name in the progress line. \p Links has one for each
  /// job, or none if each is checked on its own.
  llvm::Expected<std::vector<Outcome>> run(llvm::ArrayRef<const Job *> Jobs,
                                           llvm::StringRef What,
                                           const Overlay &Changed = {},
                                           llvm::ArrayRef<Link> Links = {});

private:
  struct Task;
  llvm::Error prepare(Task &T);
  void assignKey(Task &T) const;
  void complete(llvm::ArrayRef<Task *> Tasks, size_t Total,
                llvm::StringRef What, const Overlay &Changed);
  bool recall(Task &T);
  void recoverFromCrash(Task &T, const Overlay &Changed) const;
  std::string perform(const Task &T, const Shortcuts &Use,
                      const Overlay &Changed) const;

  BatchOptions Options;
  Configuration Config;
  Cache Store;
  InputChecker Checker;
  Preludes Precompiled;
  bool HasParsed = false;
};

} // namespace cusym

#endif
