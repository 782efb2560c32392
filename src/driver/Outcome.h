// What is kept of one parsed file.
#ifndef CUSYM_DRIVER_OUTCOME_H
#define CUSYM_DRIVER_OUTCOME_H

#include "cusym/facts/FileCopies.h"
#include "report/Finding.h"

namespace cusym {

struct UnitFinding {
  Finding Shown;
  /// Certain fixes of one file with the same number go together.
  uint32_t Group = 0;
  /// What the other files must show for this to be a fault, and of which copy.
  Proviso Holds = Proviso::None;
  std::string Identity;

  template <class Archive> void visit(Archive &A) {
    A(Shown, Group, Holds, Identity);
  }
};

struct Conversion {
  uint32_t Group = 0;
  std::string Identity;

  template <class Archive> void visit(Archive &A) { A(Group, Identity); }
};

struct StoredCopy : FileCopy {
  template <class Archive> void visit(Archive &A) {
    A(Identity, HasInitialiser, KernelsUse, KernelsWrite, HostSets, HostGets);
  }
};

struct SourceFile {
  std::string Path, Digest;

  template <class Archive> void visit(Archive &A) { A(Path, Digest); }
};

struct Outcome {
  enum Kind : uint32_t { Analysed, PassedOver, Failed };

  Kind Is = Failed;
  /// The first error, and what is likely to help.
  std::string Error, Cure;
  std::vector<UnitFinding> Findings;
  std::vector<Conversion> Conversions;
  /// The variables whose shadows this file goes on using.
  std::vector<std::string> Unconverted;
  std::vector<StoredCopy> Copies;
  bool DefinesMain = false;
  /// The user's own files that were read, by real path.
  std::vector<SourceFile> Sources;

  template <class Archive> void visit(Archive &A) {
    A(Is, Error, Cure, Findings, Conversions, Unconverted, Copies, DefinesMain,
      Sources);
  }
};

} // namespace cusym

#endif
