// Finds out, without reading them, which library headers a file includes and
// what they cost. All of this only guides the choice of preludes: PreludeFit
// decides whether a file may use one. These functions run clang, so they belong
// in a child.
#ifndef CUSYM_DRIVER_FORECAST_H
#define CUSYM_DRIVER_FORECAST_H

#include "driver/Inputs.h"
#include "driver/Prelude.h"
#include "project/Job.h"

namespace cusym {

/// The library headers that \p J is likely to include beyond those of \p First,
/// as far as they could be read ahead. Each has all macros that \p J has set.
std::vector<LibraryInclude> forecastIncludes(const Job &J, const Prelude &First,
                                             const Overlay &Changed);

/// What the directives of a header show, with those of all that it may include.
struct HeaderProfile {
  struct File {
    /// The hash of its real path.
    uint64_t Path = 0;
    uint32_t Size = 0;
    /// Whether no #if stands in the way to it.
    bool IsCertain = false;

    template <class Archive> void visit(Archive &A) {
      A(Path, Size, IsCertain);
    }
  };

  /// Those that the first prelude lacks, sorted by path.
  std::vector<File> Files;
  /// The names in their conditions, by which a user may configure them.
  NameSet Options;
  /// What it cost all files together in the run that first met it. It stays so,
  /// so that a later run over one of them asks for the same preludes.
  uint64_t Rank = 0;

  const File *find(uint64_t Path) const;

  template <class Archive> void visit(Archive &A) { A(Files, Options, Rank); }
};

/// One profile for each of the headers at \p Paths, with the flags of \p J.
std::vector<HeaderProfile> profileHeaders(llvm::ArrayRef<std::string> Paths,
                                          const Job &J, const Prelude &First);

} // namespace cusym

#endif
