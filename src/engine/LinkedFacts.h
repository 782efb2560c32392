// What the linked program knows for one file, as plain data.
#ifndef CUSYM_ENGINE_LINKEDFACTS_H
#define CUSYM_ENGINE_LINKEDFACTS_H

#include "checks/Fault.h"
#include "program/Lookup.h"

namespace cusym {

/// All that the findings of a file rest on, beyond its own text.
struct LinkedFacts {
  /// The linked checks that were run, and what they found.
  std::vector<std::string> Checks;
  std::vector<Fault> Faults;
  std::vector<Lookup> Lookups;
  std::vector<Resolution> Resolutions;

  /// The same checks and lookups, for \p File of \p Program.
  LinkedFacts in(const LinkedProgram &Program, FileId File) const;

  template <class Archive> void visit(Archive &A) {
    A(Checks, Faults, Lookups, Resolutions);
  }
};

/// One file of a linked program; with no program, a file on its own.
struct LinkedFile {
  const LinkedProgram *Program = nullptr;
  FileId File = 0;
};

} // namespace cusym

#endif
