// The CUDA prelude and common headers, precompiled once for each set of flags.
#ifndef CUSYM_DRIVER_PRELUDES_H
#define CUSYM_DRIVER_PRELUDES_H

#include "driver/Cache.h"
#include "driver/Inputs.h"
#include "driver/Workers.h"
#include "project/Project.h"

namespace cusym {

class Preludes {
public:
  struct Prelude {
    /// The cache entries with the header, and with the inputs it was made from.
    std::string Header, Inputs;

    template <class Archive> void visit(Archive &A) { A(Header, Inputs); }
  };

  Preludes(const Cache &Store, InputChecker &Checker)
      : Store(Store), Checker(Checker) {}

  /// Finds or builds the preludes that \p Jobs would gain from.
  void prepare(llvm::ArrayRef<const Job *> Jobs, WorkerLimits Limits);
  const Prelude *of(const Job &J) const;
  /// Whether the cache entry \p Inputs lists inputs that are all unchanged.
  bool holds(const std::string &Inputs);

private:
  std::optional<Prelude> find(const std::string &Key);
  std::string build(const Job &J, llvm::ArrayRef<std::string> Headers,
                    const std::string &Key) const;

  const Cache &Store;
  InputChecker &Checker;
  std::map<std::string, Prelude> Ready;
  std::map<std::string, bool> Checked;
};

} // namespace cusym

#endif
