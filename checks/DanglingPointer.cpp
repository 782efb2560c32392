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
  const Event *Free;
  program::LaunchedRead Use;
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
    return E.supersedes(Variable)  ? Search::Excuse
           : Launches.contains(&E) ? Search::Goal
                                   : Search::Nothing;
  });
  // Until the free, the variable and the host's pointer must stay the same.
  Search Free([&](const Event &E) {
    if (E.Action && llvm::is_contained(Actions, &E))
      return E.is(summary::Action::Free) ? Search::Goal : Search::Excuse;
    return E.supersedes(Variable) ? Search::Excuse : Search::Nothing;
  });
  const Search::Outlook &Before = Free.after(Upload);
  for (const auto [Through, Goal] : Before.hits())
    for (const Occurrence &Each :
         program::occurrencesOf(*Goal, Object::of(*Goal, Program), Program,
                                [&](const Occurrence &Own) {
                                  return !Launch.after(Own).MeetsExcuse;
                                })) {
      const Search::Outlook &After = Launch.after(Each);
      bool IsThatFree = false;
      EarlyFree Found{Goal, {}, {}};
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
      Found.Use = Launches.lookup(After.hits().front().Goal);
      return Found;
    }
  return std::nullopt;
}

/// A free of \p Pointer that follows the variable's only upload before any
/// launch can. Each launch then gets a freed buffer, wherever it is.
static const Event *freeAtOnce(const Event &Upload, const Object &Pointer,
                               const LinkedProgram &Program) {
  const llvm::SmallVector<const Event *> Actions = program::actionsOn(Pointer);
  auto FreesPointer = [&](const Event &E) {
    const Object Own = Object::of(E, Program);
    return E.is(summary::Action::Free) && E.In == Upload.In &&
           Own.isDefinite() && Own.hasPathOf(Pointer) &&
           Own.Depth == Pointer.Depth;
  };
  Search Next([&](const Event &E) {
    if (E.Action && llvm::is_contained(Actions, &E))
      return FreesPointer(E) ? Search::Goal : Search::Excuse;
    return E.isLaunch() || E.is(summary::Action::OtherWork) ? Search::Excuse
                                                            : Search::Nothing;
  });
  if (!Pointer.isDefinite() || Upload.About->Writes.size() > 1 ||
      llvm::none_of(Actions, [&](const Event *E) { return FreesPointer(*E); }))
    return nullptr;
  const Search::Outlook &Found = Next.after({&Upload, nullptr, Pointer});
  return Found.isInevitable() && !Found.MeetsUnseenCode &&
                 !Found.hits().empty() &&
                 Program.hasAllUses(*Upload.About, LinkedProgram::Unread)
             ? Found.hits().front().Goal
             : nullptr;
}

static Fault describe(const Event &Upload, const EarlyFree &Found,
                      const LinkedProgram &Program) {
  const bool IsHere = Found.Free->In->File == Upload.In->File;
  Fault Made{IsHere ? Found.Free->At.Node : Upload.At.Node,
             "the buffer that " + described(*Upload.About->Is) +
                 " points to is freed before kernel '" +
                 Found.Use.Launch->Callee->Is->Name + "' follows the pointer",
             Upload.Upload->NameNode,
             "free the buffer after the last launch, or upload the address "
             "of the new one"};
  if (IsHere)
    Made.note(Program, Upload, "the pointer is uploaded here");
  else
    Made.note(Program, *Found.Free, "the buffer is freed here");
  for (const Event *Call : Found.Calls)
    Made.note(Program, *Call, "this call leads to the free");
  return Made.noteUse(Program, Found.Use);
}

/// The pointer is the variable of \p Upload or, if it is given, its \p Member.
static std::optional<EarlyFree> earlyFreeOf(const Event &Upload,
                                            const program::Symbol *Member,
                                            const LinkedProgram &Program) {
  const program::Symbol &Variable = *Upload.About;
  Object Pointer = Object::of(Upload, Program);
  if (Member) {
    Pointer.Members.push_back(Member);
    Pointer.Depth = 0;
  }
  llvm::DenseSet<const summary::VariableRead *> Following;
  for (const auto &[Reader, Read] : Variable.Reads)
    if (Read->Follows && program::memberRead(*Reader, *Read, Program) == Member)
      Following.insert(Read);
  if (const Event *Free = freeAtOnce(Upload, Pointer, Program))
    for (const program::LaunchedRead &Use : launchesReading(
             Variable, Program, [&](const summary::VariableRead &Each) {
               return Following.contains(&Each);
             }))
      return EarlyFree{Free, Use, {}};

  const LaunchMap Launches = program::launchEvents(
      Variable, Program, [&](const summary::VariableRead &Each) {
        return Following.contains(&Each) && Each.Tested.empty() &&
               !Each.MayBeZero;
      });
  if (Launches.empty())
    return std::nullopt;
  // Callers matter only while the pointer may be freed after the function ends,
  // and some launch has no upload of its own.
  const bool AreCovered = program::allFollowUpload(Launches, Variable);
  auto GoesOn = [&](const Occurrence &Own) {
    return Own.Of.isDefinite() && Own.Of.Kind != summary::Path::Local &&
           !AreCovered &&
           (Own.Of.isParameter() ||
            llvm::any_of(program::actionsOn(Own.Of), [](const Event *E) {
              return E->is(summary::Action::Free);
            }));
  };
  for (const Occurrence &Each :
       program::occurrencesOf(Upload, Pointer, Program, GoesOn))
    if (std::optional<EarlyFree> Found =
            Each.Of.isDefinite() ? freeAfter(Each, Launches, Program)
                                 : std::nullopt)
      return Found;
  return std::nullopt;
}

std::vector<Fault> findDanglingPointer(const LinkedProgram &Program,
                                       FileId File) {
  std::vector<Fault> Faults;
  for (const program::Symbol *Variable :
       program::variablesCopiedIn(File, Program))
    for (const Event *Upload : program::onlyUploadsOf(*Variable)) {
      if (Upload->In->File != File || Upload->Upload->Pointers.empty())
        continue;
      // The variable itself, and then the members that kernels follow.
      llvm::SetVector<const program::Symbol *> Members;
      Members.insert(nullptr);
      for (const auto &[Reader, Read] : Variable->Reads)
        if (Read->Follows && Read->Members.size() == 1)
          Members.insert(program::memberRead(*Reader, *Read, Program));
      for (const program::Symbol *Each : Members)
        if (const std::optional<EarlyFree> Found =
                earlyFreeOf(*Upload, Each, Program)) {
          Faults.push_back(describe(*Upload, *Found, Program));
          break;
        }
    }
  return Faults;
}

} // namespace cusym
