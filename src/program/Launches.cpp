#include "program/Launches.h"
#include "program/PointsTo.h"
#include "llvm/ADT/StringExtras.h"

namespace cusym::program {

using namespace summary;
using llvm::ArrayRef;

llvm::SetVector<const Symbol *> variablesReadIn(FileId File,
                                                const LinkedProgram &Program) {
  llvm::SetVector<const Symbol *> All;
  for (const Routine *R : Program.routinesOf(File))
    for (const VariableRead &Read : R->Code->Reads)
      All.insert(&Program.symbol(File, Read.Variable));
  return All;
}

std::vector<LaunchedRead> launchesReading(const Symbol &Variable,
                                          const LinkedProgram &Program,
                                          ReadFilter Counts) {
  auto MayRun = [&](FileId File, ArrayRef<EntityId> Tested) {
    return llvm::all_of(Tested, [&](EntityId Id) {
      const Symbol &Setting = Program.symbol(File, Id);
      if (Setting.Writes.empty())
        Program.hasAllUses(Setting);
      return !Setting.Writes.empty();
    });
  };
  std::vector<LaunchedRead> Found;
  llvm::DenseSet<const Routine *> Met;
  for (const auto &[Reader, Read] : Variable.Reads) {
    if (!Counts(*Read) || Met.contains(Reader) ||
        !MayRun(Reader->File, Read->Tested))
      continue;
    for (llvm::SmallVector<const Routine *> Open{Reader}; !Open.empty();) {
      const Routine &Next = *Open.pop_back_val();
      if (!Met.insert(&Next).second)
        continue;
      for (const LinkedCall *Each : Next.Callers)
        if (Each->Site->IsLaunch)
          Found.push_back({Each, Reader, Read});
        else if (MayRun(Each->From->File, Each->Site->Tested))
          Open.push_back(Each->From);
    }
  }
  // Another file may have the launch.
  if (Found.empty())
    for (const Routine *Each : Met)
      if (Each->Callers.empty())
        Program.hasAllUses(*Each->Is);
  return Found;
}

LaunchMap launchEvents(const Symbol &Variable, const LinkedProgram &Program,
                       ReadFilter Counts) {
  LaunchMap All;
  for (const LaunchedRead &Each : launchesReading(Variable, Program, Counts))
    All.insert({Each.Launch->AsEvent, Each});
  return All;
}

llvm::SetVector<const Symbol *>
variablesCopiedIn(FileId File, const LinkedProgram &Program) {
  llvm::SetVector<const Symbol *> All;
  for (const Routine *R : Program.routinesOf(File))
    for (const Event &Each : R->Events)
      if (Each.Upload || Each.is(Action::Download))
        All.insert(Each.About);
  return All;
}

llvm::SmallVector<const Event *> onlyUploadsOf(const Symbol &Variable) {
  llvm::SmallVector<const Event *> All;
  llvm::copy_if(Variable.Events, std::back_inserter(All),
                std::mem_fn(&Event::Upload));
  if (All.size() != Variable.Writes.size() || Variable.HasHiddenUses)
    All.clear();
  return All;
}

RoutineSet writersOf(const Symbol &Variable) {
  const auto All = llvm::make_first_range(Variable.Writes);
  return {All.begin(), All.end()};
}

bool isRunByMain(RoutineSet Set, const LinkedProgram &Program) {
  addCallers(Set);
  if (llvm::any_of(Set, [](const Routine *R) { return R->Code->IsMain; }))
    return true;
  for (const Routine *Each : Set)
    Program.hasAllUses(*Each->Is);
  return false;
}

/// Whether, in the function \p In, a write of \p Variable or a call of one of
/// \p Writers may come before one of \p Needs.
static bool mayWriteFirst(const Routine &In, const Symbol &Variable,
                          const RoutineSet &Writers,
                          const llvm::DenseSet<const LinkedCall *> &Needs) {
  auto Precedes = [&](Moment When, const LinkedCall *Itself) {
    return llvm::any_of(In.Calls, [&](const LinkedCall *Need) {
      return Needs.contains(Need) &&
             (In.Code->mayPrecede(When, Need->Site->When) ||
              (Need != Itself && When == Need->Site->When));
    });
  };
  return llvm::any_of(Variable.Writes,
                      [&](const auto &Each) {
                        return Each.first == &In &&
                               Precedes(Each.second->When, nullptr);
                      }) ||
         llvm::any_of(In.Calls, [&](const LinkedCall *Each) {
           return llvm::any_of(
                      Each->Targets,
                      [&](const Routine *R) { return Writers.contains(R); }) &&
                  Precedes(Each->Site->When, Each);
         });
}

bool followsUpload(const Event &E, const Symbol &Variable) {
  RoutineSet Writers = writersOf(Variable);
  addCallers(Writers);
  return mayWriteFirst(*E.In, Variable, Writers, {E.Call});
}

bool precedesLaunch(const Event &E, const Symbol &Variable) {
  const auto Readers = llvm::make_first_range(Variable.Reads);
  RoutineSet Leading(Readers.begin(), Readers.end());
  addCallers(Leading);
  return llvm::any_of(E.In->Calls, [&](const LinkedCall *Each) {
    return E.When < Each->Site->When &&
           llvm::any_of(
               Each->Targets,
               [&](const Routine *R) { return Leading.contains(R); });
  });
}

bool allFollowUpload(const LaunchMap &Launches, const Symbol &Variable) {
  return llvm::all_of(Launches, [&](const auto &Each) {
    return followsUpload(*Each.first, Variable);
  });
}

/// Whether \p R may run where the call graph does not show it.
static bool mayRunUnseen(const Routine *R) {
  return R->Is->HasHiddenUses || (R->Code->IsImplicit && !R->Code->IsMain);
}

namespace {

/// All that leads to the uploads of a variable, and to some of its launches.
struct Ways {
  Ways(const Symbol &Variable, ArrayRef<LaunchedRead> Launches)
      : Writers(writersOf(Variable)) {
    llvm::DenseSet<const LinkedCall *> Needs;
    for (const LaunchedRead &Each : Launches) {
      Needs.insert(Each.Launch);
      Launchers.insert(Each.Launch->From);
    }
    addCallers(Writers);
    addCallers(Launchers, [&](const LinkedCall &Each) {
      Needs.insert(&Each);
      return true;
    });
    // A launch that the call graph does not show may come after all of `main`.
    auto IsHidden = [](const Routine *R) { return R->Is->HasHiddenUses; };
    const bool HasHiddenLaunch =
        llvm::any_of(Launchers, IsHidden) ||
        llvm::any_of(llvm::make_first_range(Variable.Reads), IsHidden);
    MayBeSet =
        llvm::any_of(Variable.Writes,
                     [](const auto &Each) { return !Each.second->NameNode; }) ||
        llvm::any_of(Writers, [&](const Routine *R) {
          return mayWriteFirst(*R, Variable, Writers, Needs) ||
                 (R->Code->IsMain && HasHiddenLaunch);
        });
  }

  RoutineSet Writers, Launchers;
  /// Whether a write is seen that can come before one of the launches.
  bool MayBeSet;
};

} // namespace

bool isNeverSetBefore(const Symbol &Variable, ArrayRef<LaunchedRead> Launches,
                      const LinkedProgram &Program) {
  const Ways All(Variable, Launches);
  const RoutineSet &Writers = All.Writers, &Launchers = All.Launchers;
  // No further file could change this answer.
  if (All.MayBeSet || llvm::any_of(Writers, mayRunUnseen))
    return false;
  if (Variable.HasHiddenUses ||
      !Program.hasAllUses(Variable, LinkedProgram::Unread))
    return false;
  Surroundings &Outside = Program.surroundings();
  if (Writers.empty() &&
      (!Variable.Is->IsPublished || Outside.liesBesideMain(Variable.File)))
    return true;
  // A launch that is captured runs when its graph does.
  if (!Writers.empty() &&
      (Outside.mayOthersPerform(Variable.File, Operation::BeginCapture) ||
       llvm::any_of(Program.routinesOf(Variable.File), [](const Routine *R) {
         return R->Code->Effects.mayPerform(Operation::BeginCapture);
       })))
    return false;
  // The users of a library make the calls that its own files do not.
  bool IsComplete = true;
  for (const Routine *Each : Writers)
    IsComplete &= Program.hasAllCalls(*Each, LinkedProgram::Unread);
  for (const Routine *Each : Writers.empty() ? Writers : Launchers)
    IsComplete &= Program.hasAllCalls(*Each, LinkedProgram::Unparsed);
  return IsComplete && isRunByMain(Launchers, Program);
}

static bool isOpen(const Symbol &Variable, const LinkedProgram &Program) {
  const Entity &Own = *Variable.Is;
  if (llvm::any_of(Variable.Writes, [&](const auto &Each) {
        return (Own.HidesAddresses && Each.second->NameNode) ||
               llvm::any_of(Each.second->Pointers, [&](PointerId Held) {
                 return Program.pointers().mayLeadTo(Each.first->File, Held,
                                                     isPageableMemory);
               });
      }))
    return true;
  if (!Own.NeedsValue || (!Own.StartsUnset && !Own.DefinedIn.empty()))
    return false;
  if (Variable.Writes.empty() || Variable.Reads.empty())
    return Variable.Writes.empty();
  const Ways All(Variable, launchesReading(Variable, Program,
                                           [](const auto &) { return true; }));
  // In a library, the order of the calls is for its users to get right.
  auto IsMain = [](const Routine *R) { return R->Code->IsMain; };
  return !All.MayBeSet &&
         (llvm::any_of(All.Writers, IsMain) ||
          llvm::any_of(All.Launchers, IsMain) ||
          llvm::any_of(All.Launchers,
                       [](const Routine *R) { return R->Is->HasHiddenUses; }) ||
          llvm::any_of(Variable.Reads, [](const auto &Each) {
            return Each.first->Is->HasHiddenUses;
          }));
}

std::vector<std::string> openVariables(FileId File,
                                       const LinkedProgram &Program) {
  std::vector<std::string> Names;
  for (const auto &[Id, E] : llvm::enumerate(Program.files()[File]->Entities))
    if (E.Kind == Entity::DeviceVariable &&
        isOpen(Program.symbol(File, Id), Program))
      Names.push_back(E.Name);
  return Names;
}

std::vector<std::string> describeVariables(const LinkedProgram &Program) {
  llvm::SetVector<const Symbol *> Variables;
  for (FileId File = 0; File < Program.files().size(); ++File)
    Variables.set_union(variablesReadIn(File, Program));
  std::vector<std::string> Lines;
  for (const Symbol *Each : Variables) {
    std::set<std::string> Names;
    for (const Routine *In : writersOf(*Each))
      Names.insert(In->Code->Is ? "'" + In->Is->Is->Name + "'" : "device code");
    Lines.push_back(
        "'" + Each->Is->Name + "' " +
        (Each->Is->DefinedIn.empty() ? "is defined in no linked file"
         : Each->Is->StartsUnset     ? "starts with no value"
                                     : "has an initialiser") +
        ", and is set by " +
        (Names.empty() ? "no linked code" : llvm::join(Names, ", ")));
  }
  return Lines;
}

} // namespace cusym::program
