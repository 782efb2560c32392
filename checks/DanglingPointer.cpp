// cuda-symbol-dangling-pointer: a buffer is freed while a device variable
// points to it, and a kernel then follows that pointer.
#include "checks/Check.h"
#include "program/Launches.h"
#include "program/Search.h"

namespace cusym {
namespace {

using program::Event;
using program::LaunchMap;
using program::Object;
using program::Occurrence;
using program::Search;

/// A free of the host's pointer that an upload has copied.
struct EarlyFree {
  const Event *Free, *Launch;
  /// The calls that lead from where the upload is seen to the free.
  llvm::SmallVector<const Event *> Calls;
};

} // namespace

/// A free of the pointer of \p Upload that one of \p Launches must follow.
static std::optional<EarlyFree> freeAfter(const Occurrence &Upload,
                                          const LaunchMap &Launches,
                                          const LinkedProgram &Program) {
  const program::Symbol &Variable = *Upload.event().About;
  if (Upload.Of.holder() && !Program.hasAllUses(*Upload.Of.holder()))
    return std::nullopt;
  const llvm::SmallVector<const Event *> Actions =
      program::actionsOn(Upload.Of);
  Search Launch([&](const Event &E) {
    return (E.Upload && E.About == &Variable) || E.choosesDevice()
               ? Search::Excuse
           : Launches.contains(&E) ? Search::Goal
                                   : Search::Nothing;
  });
  // Until the free, the variable and the host's pointer must stay the same.
  Search Free([&](const Event &E) {
    if (E.Action && llvm::is_contained(Actions, &E))
      return E.is(summary::Action::Free) ? Search::Goal : Search::Excuse;
    return (E.Upload && E.About == &Variable) || E.choosesDevice()
               ? Search::Excuse
               : Search::Nothing;
  });
  const Search::Outlook &Before = Free.after(Upload);
  for (const auto [Through, Goal] : Before.hits())
    for (const Occurrence &Each : program::occurrencesOf(
             *Goal, Object::of(Goal->Action->Object, *Goal->In, Program),
             Program, [&](const Occurrence &Own) {
               return !Launch.after(Own).MeetsExcuse;
             })) {
      const Search::Outlook &After = Launch.after(Each);
      bool IsThatFree = false;
      EarlyFree Found{Goal, nullptr, {}};
      for (const Occurrence *Own = &Each; Own; Own = Own->Inner) {
        IsThatFree |= Own->At == Through && Own->Of.isDefinite() &&
                      Own->Of.hasPathOf(Upload.Of) &&
                      Own->Of.Depth == Upload.Of.Depth;
        if (Own->Inner)
          Found.Calls.insert(Found.Calls.begin(), Own->At);
      }
      if (!IsThatFree || !After.isInevitable() || After.hits().empty() ||
          !areAllSeen(Variable.Events, Upload, Before, Program) ||
          !areAllSeen(Variable.Events, Each, After, Program) ||
          !Program.hasAllUses(Variable, LinkedProgram::Unread))
        continue;
      Found.Launch = After.hits().front().Goal;
      return Found;
    }
  return std::nullopt;
}

/// \p Read follows a pointer that \p Upload sets.
static std::optional<Fault> danglingAt(const Event &Upload,
                                       const summary::VariableRead &Read,
                                       const LinkedProgram &Program) {
  const program::Symbol &Variable = *Upload.About;
  const FileId File = Upload.In->File;
  const LaunchMap Launches = program::launchEvents(
      Variable, Program, [&](const summary::VariableRead &Each) {
        return Each.Follows == Read.Follows && Each.Tested.empty() &&
               !Each.MayBeZero;
      });
  if (Launches.empty())
    return std::nullopt;
  Object Pointer = Object::of(Upload.Upload->Data.Source, *Upload.In, Program);
  for (const summary::EntityId Each : Read.Members) {
    Pointer.Members.push_back(&Program.symbol(File, Each));
    Pointer.Depth = 0;
  }
  // Callers matter only while the pointer may be freed after the function ends,
  // and some launch has no upload of its own.
  auto GoesOn = [&](const Occurrence &Own) {
    return Own.Of.isDefinite() && Own.Of.Kind != summary::Path::Local &&
           !program::allFollowUpload(Launches, Variable) &&
           (Own.Of.isParameter() ||
            llvm::any_of(program::actionsOn(Own.Of), [](const Event *E) {
              return E->is(summary::Action::Free);
            }));
  };
  for (const Occurrence &Each :
       program::occurrencesOf(Upload, Pointer, Program, GoesOn)) {
    const std::optional<EarlyFree> Found =
        Each.Of.isDefinite() ? freeAfter(Each, Launches, Program)
                             : std::nullopt;
    if (!Found)
      continue;
    const program::LaunchedRead Use = Launches.lookup(Found->Launch);
    const bool IsHere = Found->Free->In->File == File;
    Fault Made{IsHere ? Found->Free->At.Node : Upload.At.Node,
               "the buffer that " + described(*Variable.Is) +
                   " points to is freed before kernel '" +
                   Use.Launch->Callee->Is->Name + "' follows the pointer",
               Upload.Upload->NameNode,
               "free the buffer after the last launch, or upload the address "
               "of the new one"};
    if (IsHere)
      Made.note(Program, Upload, "the pointer is uploaded here");
    else
      Made.note(Program, *Found->Free, "the buffer is freed here");
    for (const Event *Call : Found->Calls)
      Made.note(Program, *Call, "this call leads to the free");
    return Made.noteUse(Program, Use);
  }
  return std::nullopt;
}

std::vector<Fault> findDanglingPointer(const LinkedProgram &Program,
                                       FileId File) {
  std::vector<Fault> Found;
  for (const program::Symbol *Variable :
       program::variablesCopiedIn(File, Program)) {
    llvm::MapVector<summary::PointerId, const summary::VariableRead *> Pointers;
    for (const auto &[Reader, Read] : Variable->Reads)
      if (Reader->File == File && Read->Follows)
        Pointers.insert({Read->Follows, Read});
    for (const Event *Upload : program::onlyUploadsOf(*Variable))
      for (const auto &[Pointer, Read] : Pointers)
        if (Upload->In->File == File &&
            llvm::is_contained(Upload->Upload->Pointers, Pointer))
          if (std::optional<Fault> Own = danglingAt(*Upload, *Read, Program)) {
            Found.push_back(std::move(*Own));
            break;
          }
  }
  return Found;
}

} // namespace cusym
