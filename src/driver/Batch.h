// Gets the outcome of many files, from the cache or by parsing them in
// parallel.
#ifndef CUSYM_DRIVER_BATCH_H
#define CUSYM_DRIVER_BATCH_H

#include "driver/Outcome.h"
#include "driver/Preludes.h"
#include "engine/Configuration.h"

namespace cusym {

struct BatchOptions {
  std::string Checks;
  WorkerLimits Limits;
  bool UseCache = true, UseShortcuts = true;
  /// Told how many files are done, and of how many.
  std::function<void(size_t, size_t)> Progress;
};

class Batch {
public:
  explicit Batch(BatchOptions Options);
  ~Batch();

  /// One outcome for each of \p Jobs, with \p Changed in place of those files.
  llvm::Expected<std::vector<Outcome>> run(llvm::ArrayRef<const Job *> Jobs,
                                           const Overlay &Changed = {});

private:
  struct Task;
  llvm::Error prepare(Task &T);
  bool recall(Task &T);
  std::string perform(const Task &T, bool Plainly,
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
