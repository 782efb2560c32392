// What a check finds in a linked program. A file that has a fault is parsed
// again, and the engine makes a Report of it.
#ifndef CUSYM_CHECKS_FAULT_H
#define CUSYM_CHECKS_FAULT_H

#include "program/Launches.h"
#include "program/PointsTo.h"
#include "program/Search.h"

namespace cusym {

struct Fault {
  struct Note {
    ExternalPlace At;
    FileId File = 0;
    uint32_t Node = 0;

    template <class Archive> void visit(Archive &A) { A(At); }
  };

  /// The numbers of the node at fault, and of one that names its variable or 0.
  uint32_t Node = 0;
  std::string Text = {};
  uint32_t Variable = 0;
  /// What to do by hand.
  std::string Advice = {};
  std::vector<Note> Notes = {};
  std::string Check = {};

  Fault &note(const LinkedProgram &Program, FileId File, summary::Location At,
              std::string Words) {
    Notes.push_back(
        {Program.placeOf(File, At, std::move(Words)), File, At.Node});
    return *this;
  }
  Fault &note(const LinkedProgram &Program, const program::Event &At,
              std::string Words) {
    return note(Program, At.In->File, At.At, std::move(Words));
  }
  /// Shows the calls that lead to the event of \p Own.
  Fault &noteCalls(const LinkedProgram &Program,
                   const program::Occurrence &Own) {
    return Own.Inner ? noteCalls(Program, *Own.Inner)
                           .note(Program, *Own.At, "this call leads there")
                     : *this;
  }
  Fault &noteUse(const LinkedProgram &Program,
                 const program::LaunchedRead &Use) {
    return note(Program, *Use.Launch->AsEvent, "the kernel is launched here")
        .note(Program, Use.Reader->File, Use.Read->At,
              "it uses the variable here");
  }
  Fault &noteOrigin(const LinkedProgram &Program,
                    const program::Provenance &Memory) {
    return note(Program, Memory.In->File, Memory.Is->At,
                "the memory comes from here");
  }

  template <class Archive> void visit(Archive &A) {
    A(Node, Text, Variable, Advice, Notes, Check);
  }
};

using UseJudge = llvm::function_ref<std::optional<Fault>(
    const program::Routine &, const summary::PointerUse &)>;

/// What \p Judge finds among the uses of pointers in \p File; one for a call.
inline std::vector<Fault> faultsOfUses(const LinkedProgram &Program,
                                       FileId File, UseJudge Judge) {
  std::vector<Fault> All;
  llvm::DenseSet<uint32_t> Calls;
  for (const program::Routine *In : Program.routinesOf(File))
    for (const summary::PointerUse &Use : In->Code->Uses)
      if (std::optional<Fault> Found = Judge(*In, Use);
          Found && (!Use.CallNode || Calls.insert(Use.CallNode).second))
        All.push_back(std::move(*Found));
  return All;
}

} // namespace cusym

#endif
