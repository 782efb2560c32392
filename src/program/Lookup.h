// What the facts of one file need from the rest of its program.
#ifndef CUSYM_PROGRAM_LOOKUP_H
#define CUSYM_PROGRAM_LOOKUP_H

#include "program/LinkedProgram.h"

namespace cusym {

/// A reference from one file's facts to the rest of the program. They are kept
/// with the file's findings, which hold as long as these resolve alike.
struct Lookup {
  enum KindTy : uint32_t {
    /// Where an address ends that crosses in this way; see Crossing.
    Argument,
    Result,
    Global,
    /// See ExternalUses.
    Mentions,
    HostCalls,
    Hazards,
    HiddenHazards,
    /// See CallEffects.
    Effects,
  };
  KindTy Kind = Argument;
  summary::Entity About = {};
  /// For an argument, the node of its call; and the call's constants.
  uint32_t CallNode = 0;
  std::vector<KnownArgument> Given = {};
  int Position = Crossing::Returned;
  /// Whether what crosses only leads to where the address is stored; and the
  /// member that it is stored in, if it is in one.
  bool IsStored = false;
  summary::Entity Member = {};

  template <class Archive> void visit(Archive &A) {
    A(Kind, About, CallNode, Given, Position, IsStored, Member);
  }
};

struct Resolution {
  /// If not, the facts take what they would for a file on its own.
  bool IsKnown = false;
  ExternalFlow Flow = {};
  ExternalUses Uses = {};
  CallEffects Effects = {};

  template <class Archive> void visit(Archive &A) {
    A(IsKnown, Flow, Uses, Effects);
  }
};

Resolution resolve(const Lookup &What, FileId File,
                   const LinkedProgram &Program);

namespace program {

/// Follows an address from where it leaves \p File.
Resolution trace(const Lookup &What, FileId File, const LinkedProgram &Program);

/// The functions that \p Call may run, and all that those call.
RoutineSet calleesOf(llvm::ArrayRef<const Routine *> Targets);

/// Nothing if one of \p Code may run code that is not seen.
std::optional<CallEffects> effectsOf(const RoutineSet &Code,
                                     const LinkedProgram &Program);

} // namespace program
} // namespace cusym

#endif
