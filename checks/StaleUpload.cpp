// cuda-symbol-stale-upload: the host changes an object after its upload, and a
// kernel then reads the old value.
#include "checks/Check.h"
#include "program/Launches.h"
#include "program/Search.h"

namespace cusym {
namespace {

using program::Event;
using program::Object;
using program::Occurrence;
using program::Search;

/// The changes of one object of the host, from which all uploads of a variable
/// come.
class HostCopy {
public:
  HostCopy(const program::Symbol &Variable, const Occurrence &Upload,
           const LinkedProgram &Program)
      : Variable(Variable), Upload(Upload), Source(Upload.Of),
        Program(Program) {}

  /// A change of \p Member, or of the object if that is null, that is not sent.
  std::optional<Fault> findUnsent(const program::Symbol *Member, FileId File);

private:
  bool isRead(const Object &Holder, program::RoutineSet &Met) const;
  bool isOnSource(const Occurrence &Store, const program::Symbol *Member) const;
  bool isNeverSent(const Occurrence &Store, Search &Next) const;

  const program::Symbol &Variable;
  const Occurrence &Upload;
  const Object &Source;
  const LinkedProgram &Program;
};

} // namespace

/// Whether the host may use \p Holder for more than the uploads of Variable.
bool HostCopy::isRead(const Object &Holder, program::RoutineSet &Met) const {
  const program::Symbol *Named = Holder.holder();
  if (Named && (Named->IsLoaded || Named->HasHiddenUses ||
                !Program.hasAllUses(*Named, LinkedProgram::Unread)))
    return true;
  auto IsReadIn = [&](const program::Routine &R) {
    auto IsHolder = [&](const summary::Path &P) {
      return Object::of(P, R, Program).hasHolderOf(Holder);
    };
    if (llvm::any_of(R.Code->Loads, IsHolder))
      return true;
    for (const Event &E : R.Events) {
      if (E.Upload && E.About != &Variable && IsHolder(E.Upload->Data.Source))
        return true;
      if (!E.Call)
        continue;
      for (const auto &[I, Given] : llvm::enumerate(E.Call->Site->Paths)) {
        if (!IsHolder(Given))
          continue;
        if (E.Call->Targets.empty() || E.Call->Site->IsVirtual) {
          Program.hasAllDefinitions(*E.Call->Callee);
          return true;
        }
        for (const program::Routine *Callee : E.Call->Targets) {
          if (!Met.insert(Callee) ||
              isRead({nullptr, Callee, summary::Path::Parameter,
                      static_cast<uint32_t>(I)},
                     Met))
            return true;
          Met.pop_back();
        }
      }
    }
    return false;
  };
  return Named ? llvm::any_of(Program.routines(), IsReadIn)
               : IsReadIn(*Holder.In);
}

bool HostCopy::isOnSource(const Occurrence &Store,
                          const program::Symbol *Member) const {
  Object Whole = Store.Of;
  if (!Member)
    return Whole.hasHolderOf(Source) && Whole.Depth == 0 && Source.Depth == 0;
  const auto *Start = llvm::find(Whole.Members, Member);
  if (Start == Whole.Members.end() || Whole.Depth != 0)
    return false;
  Whole.Members.erase(Start, Whole.Members.end());
  return Whole.hasHolderOf(Source);
}

/// Whether the value of \p Store is never uploaded: a loop with no upload
/// replaces it, or no upload follows in any of the program's functions.
bool HostCopy::isNeverSent(const Occurrence &Store, Search &Next) const {
  const Search::Outlook &Found = Next.after(Store);
  if (!Store.Of.IsPart && llvm::any_of(Found.hits(), [&](Search::Hit Each) {
        return Each.Through->In == Store.At->In &&
               Store.At->In->Code->shareLoop(Store.At->When,
                                             Each.Through->When);
      }))
    return true;
  if (Source.Kind == summary::Path::Local && Source.Members.empty())
    return true;
  for (const Occurrence &Each :
       program::occurrencesOf(*Store.At, {}, Program)) {
    const program::Routine &In = *Each.At->In;
    if (Next.after(Each).MeetsExcuse ||
        !Program.hasAllCalls(In, LinkedProgram::Unread) ||
        (In.Callers.empty() && !In.Code->IsMain) ||
        !areAllSeen(Variable.Events, Each, Next.after(Each), Program))
      return false;
  }
  return true;
}

std::optional<Fault> HostCopy::findUnsent(const program::Symbol *Member,
                                          FileId File) {
  Object Changed = Source;
  if (Member)
    Changed.Members.push_back(Member);
  llvm::DenseSet<const summary::VariableRead *> Reads;
  for (const auto &[Reader, Read] : Variable.Reads)
    if (program::memberRead(*Reader, *Read, Program) == Member)
      Reads.insert(Read);
  const auto Launches = program::launchEvents(
      Variable, Program,
      [&](const summary::VariableRead &Read) { return Reads.contains(&Read); });
  // Other files are not asked for if what is linked already reads it.
  program::RoutineSet Met;
  if (Launches.empty() || (Changed.holder() && Changed.holder()->IsLoaded) ||
      isRead(Source, Met))
    return std::nullopt;
  Search Next([&](const Event &E) {
    return E.Upload && E.About == &Variable ? Search::Excuse
           : Launches.contains(&E)          ? Search::Waypoint
                                            : Search::Nothing;
  });
  for (const Event *Store : program::actionsOn(Changed)) {
    if (!Store->is(summary::Action::Store) || Store->Action->Object.Depth != 0)
      continue;
    for (const Occurrence &Each : program::occurrencesOf(
             *Store, Object::of(*Store, Program), Program,
             [&](const Occurrence &Own) {
               return !Next.after(Own).MeetsExcuse &&
                      (Own.Of.Kind == summary::Path::Parameter ||
                       isOnSource(Own, Member));
             })) {
      const Search::Outlook &Found = Next.after(Each);
      if (Found.MeetsExcuse || Found.hits().empty() ||
          !isOnSource(Each, Member) ||
          !areAllSeen(Variable.Events, Each, Found, Program) ||
          !isNeverSent(Each, Next) || (Member && isRead(Changed, Met)) ||
          !Program.hasAllUses(Variable, LinkedProgram::Unread))
        continue;
      const program::LaunchedRead Use =
          Launches.lookup(Found.hits().front().Goal);
      const Event &Sent = Upload.event();
      const bool IsHere = Store->In->File == File;
      Fault Made{IsHere ? Store->At.Node : Sent.At.Node,
                 "the host changes " +
                     (Member ? "'" + Member->Is->Name + "' in " : "") +
                     "its copy of " + described(*Variable.Is) +
                     " and does not upload it again; kernel '" +
                     Use.Launch->Callee->Is->Name + "' reads the old value",
                 Sent.Upload->NameNode,
                 "upload it again between the change and the launch"};
      if (IsHere)
        Made.note(Program, Sent, "it is uploaded here");
      else
        Made.note(Program, *Store, "it is changed here");
      return Made.noteUse(Program, Use);
    }
  }
  return std::nullopt;
}

std::vector<Fault> findStaleUpload(const LinkedProgram &Program, FileId File) {
  std::vector<Fault> Found;
  for (const program::Symbol *Variable :
       program::variablesCopiedIn(File, Program)) {
    // The first place where each upload's source has a holder, or is read.
    auto IsCallers = [&](const Occurrence &Own) {
      return Own.Of.isParameter() && !precedesLaunch(*Own.At, *Variable);
    };
    std::deque<std::deque<Occurrence>> Ways;
    llvm::SmallVector<const Occurrence *> Sources;
    for (const Event *Each : program::onlyUploadsOf(*Variable))
      for (const Occurrence &Own : Ways.emplace_back(program::occurrencesOf(
               *Each, Object::of(*Each, Program), Program, IsCallers)))
        if (!IsCallers(Own) || Own.At->In->Callers.empty())
          Sources.push_back(&Own);
    if (Sources.empty() || Sources[0]->event().In->File != File ||
        !llvm::all_of(Sources, [&](const Occurrence *Each) {
          return Each->Of.isDefinite() &&
                 Each->Of.hasHolderOf(Sources[0]->Of) &&
                 Each->event().Upload->Data.Offset == 0 &&
                 !(Each->Of.holder() && Each->Of.holder()->IsLoaded);
        }))
      continue;
    llvm::SetVector<const program::Symbol *> Members;
    for (const auto &[Reader, Read] : Variable->Reads)
      Members.insert(program::memberRead(*Reader, *Read, Program));
    HostCopy Copy(*Variable, *Sources[0], Program);
    for (const program::Symbol *Each : Members)
      if (std::optional<Fault> Own = Copy.findUnsent(Each, File)) {
        Found.push_back(std::move(*Own));
        break;
      }
  }
  return Found;
}

} // namespace cusym
