// What is kept of one parsed file.
#ifndef CUSYM_DRIVER_OUTCOME_H
#define CUSYM_DRIVER_OUTCOME_H

#include "cusym/facts/FileCopies.h"
#include "engine/LinkedFacts.h"
#include "report/Finding.h"
#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/StringRef.h"

namespace cusym {

struct UnitFinding {
  Finding Shown;
  /// Certain fixes of one file with the same number go together.
  uint32_t Group = 0;
  /// What the other files must show for this to be a fault, and of which copy.
  Proviso Holds = Proviso::None;
  std::string Identity;
  /// Whether it came to light only with what other files said.
  bool RestsOnOthers = false;

  template <class Archive> void visit(Archive &A) {
    A(Shown, Group, Holds, Identity, RestsOnOthers);
  }
};

struct Conversion {
  uint32_t Group = 0;
  std::string Identity;
  /// Its name, if any other file could declare and share it.
  std::string LinkedName;

  template <class Archive> void visit(Archive &A) {
    A(Group, Identity, LinkedName);
  }
};

struct StoredCopy : FileCopy {
  template <class Archive> void visit(Archive &A) {
    A(Identity, DeclaredIn, IsLinked, HasInitialiser, KernelsUse, KernelsWrite,
      HostSets, HostGets, MergedSetters);
  }
};

struct SourceFile {
  std::string Path, Digest;

  template <class Archive> void visit(Archive &A) { A(Path, Digest); }
};

/// A branch of an #if that was not taken.
struct Branch {
  std::string File;
  /// Those of its directive, and of the one that ends it.
  uint32_t FirstLine = 0, LastLine = 0;
  /// What would make it taken, in the form of Job::Pins.
  std::vector<std::string> Pins;

  template <class Archive> void visit(Archive &A) {
    A(File, FirstLine, LastLine, Pins);
  }
};

struct Outcome {
  enum Kind : uint32_t { Analysed, PassedOver, Failed };

  Kind Is = Failed;
  /// The error that stopped the parse, its text without the place, and what is
  /// likely to help.
  std::string Error, Cause, Cure;
  std::vector<std::string> AllErrors;
  /// A header that was not found. The file may be passed over all the same.
  std::string Lacks;
  /// Whether it met an #error.
  bool IsRefused = false;
  std::vector<UnitFinding> Findings, HiddenByComment, HiddenByFilter;
  std::vector<UnfollowedFunction> Unfollowed;
  std::vector<Conversion> Conversions;
  /// The variables whose shadows this file goes on using.
  std::vector<std::string> Unconverted;
  std::vector<StoredCopy> Copies;
  /// The functions with one definition in a program that this file defines, as
  /// hashes, and those that it only declares. Both are sorted.
  std::vector<uint64_t> Defines;
  std::vector<std::string> Declares;
  FileSummary Summary;
  /// What the findings rest on in the linked program.
  LinkedFacts Needs;
  /// The device variables whose values the linked program leaves open. Only a
  /// link fills this in.
  std::vector<std::string> OpenVariables;
  /// The entries of the options that name functions, as Pattern::Source has
  /// them: all, and those that match a function here.
  std::vector<std::string> Patterns, MatchedPatterns;
  /// What #ifs left out of the user's files: the branches that could hold a
  /// finding, and, with no pins, all.
  std::vector<Branch> LeftOut, Skipped;
  /// The spellings of the headers that came from a prelude.
  std::vector<std::string> Precompiled;
  /// The user's own files that were read, by real path.
  std::vector<SourceFile> Sources;

  bool hasRead(llvm::StringRef File) const {
    return llvm::any_of(Sources,
                        [&](const SourceFile &S) { return S.Path == File; });
  }

  template <class Archive> void visit(Archive &A) {
    A(Is, Error, Cause, Cure, AllErrors, Lacks, IsRefused, Findings,
      HiddenByComment, HiddenByFilter, Unfollowed, Conversions, Unconverted,
      Copies, Defines, Declares, Summary, Needs, Patterns, MatchedPatterns,
      LeftOut, Skipped, Precompiled, Sources);
  }
};

} // namespace cusym

#endif
