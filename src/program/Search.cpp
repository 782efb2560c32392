#include "program/Search.h"

namespace cusym::program {

using namespace summary;

Object Object::of(const Path &P, const Routine &In,
                  const LinkedProgram &Program) {
  Object Own;
  Own.Kind = P.Kind;
  if (P.Kind == Path::Global)
    Own.Global = &Program.symbol(In.File, P.Root);
  else if (P.Kind != Path::Unknown)
    std::tie(Own.In, Own.Number) = std::tuple(&In, P.Root);
  for (const EntityId Each : P.Members)
    Own.Members.push_back(&Program.symbol(In.File, Each));
  Own.Depth = P.Depth;
  Own.IsPart = P.IsPart;
  return Own;
}

llvm::SmallVector<const Event *> actionsOn(const Object &Of) {
  llvm::SmallVector<const Event *> All;
  if (const Symbol *Holder = Of.holder()) {
    llvm::append_range(All, Holder->Events);
  } else if (Of.In) {
    for (const Event &Each : Of.In->Events)
      if (Each.Action && Each.Action->Object.Members.empty() &&
          Each.Action->Object.Kind == Of.Kind &&
          Each.Action->Object.Root == Of.Number)
        All.push_back(&Each);
  }
  return All;
}

/// What the caller names the object that its callee names \p Of.
static Object inCaller(const Object &Of, const LinkedCall &Call,
                       const LinkedProgram &Program) {
  // A path of this length comes from a recursive call.
  constexpr size_t MostMembers = 6;
  if (Of.Kind != Path::Parameter)
    return Of;
  Object Own =
      Of.Number < Call.Site->Paths.size()
          ? Object::of(Call.Site->Paths[Of.Number], *Call.From, Program)
          : Object();
  Own.Depth = Of.Depth + (Of.Members.empty() ? Own.Depth : 0);
  Own.IsPart |= Of.IsPart;
  Own.Members.append(Of.Members);
  return Own.Members.size() > MostMembers ? Object() : Own;
}

std::deque<Occurrence>
occurrencesOf(const Event &E, Object Of, const LinkedProgram &Program,
              llvm::function_ref<bool(const Occurrence &)> GoesOn) {
  // A call that stands for more objects than this stands for unknown ones.
  constexpr size_t MostObjects = 8;
  std::deque<Occurrence> All{{&E, nullptr, std::move(Of)}};
  llvm::DenseMap<const LinkedCall *, llvm::SmallVector<const Object *, 1>> Met;
  for (size_t I = 0; I < All.size(); ++I) {
    const Occurrence &Inner = All[I];
    const Routine &In = *Inner.At->In;
    if (GoesOn && !GoesOn(Inner))
      continue;
    Program.hasAllCalls(In, LinkedProgram::Unparsed);
    for (const LinkedCall *Each : In.Callers) {
      auto &Known = Met[Each];
      Object Own = Known.size() < MostObjects
                       ? inCaller(Inner.Of, *Each, Program)
                       : Object();
      if (llvm::none_of(Known,
                        [&](const Object *Old) { return Old->hasPathOf(Own); }))
        Known.push_back(
            &All.emplace_back(Occurrence{Each->AsEvent, &Inner, std::move(Own)})
                 .Of);
    }
  }
  return All;
}

llvm::SmallVector<Search::Hit> Search::Outlook::hits() const {
  llvm::SmallVector<Hit> All;
  for (const auto &[Way, Reaching] : Goals)
    if ((Reaching & (Plain | Excused)) == Plain)
      All.push_back({Way.first, Way.second});
  return All;
}

/// The paths that are made of one of \p First and then one of \p Second.
static unsigned followedBy(unsigned First, unsigned Second) {
  if (!First || !Second)
    return 0;
  const unsigned Either = First | Second;
  const bool MayLackExcuse =
      (First & ~Search::Excused) && (Second & ~Search::Excused);
  return (First & Second & Search::Plain) | (Either & Search::Excused) |
         (MayLackExcuse ? Either & Search::Failed : 0);
}

/// Returns the paths that go on after \p E.
unsigned Search::pass(const Event &E, unsigned Reaching, Outlook &Out) {
  const Meaning Means = Judge(E);
  if (Means == Excuse) {
    Out.MeetsExcuse = true;
    return Excused;
  }
  if (Means != Nothing) {
    Out.Goals[{&E, &E}] |= Reaching;
    return Means == Goal ? 0 : Reaching;
  }
  Out.MeetsUnseenCode |= E.is(Action::Unseen);
  if (!E.Call || E.isLaunch())
    return Reaching;
  const bool MayRunOthers = E.Call->Targets.empty() ||
                            E.Call->Site->IsVirtual || E.Call->Site->IsIndirect;
  Out.MeetsUnseenCode |= MayRunOthers;
  unsigned After = MayRunOthers ? Reaching : 0;
  for (const Routine *Each : E.Call->Targets) {
    const Outlook &Inside = whole(*Each);
    for (const auto &[Way, Own] : Inside.Goals)
      Out.Goals[{&E, Way.second}] |= followedBy(Reaching, Own);
    After |= followedBy(Reaching, Inside.AtExit);
    Out.MeetsExcuse |= Inside.MeetsExcuse;
    Out.MeetsUnseenCode |= Inside.MeetsUnseenCode;
  }
  return After;
}

void Search::walk(const Routine &In, Moment Start, bool IsAfter,
                  unsigned Reaching, Outlook &Out) {
  const std::vector<Block> &Blocks = In.Code->Blocks;
  Out.AtExit = Blocks.empty() ? Excused : 0;
  Out.MeetsExcuse |= Blocks.empty();
  struct Step {
    size_t Index;
    Moment From;
    unsigned Reaching;
    /// A `for` is taken to run at least once.
    bool EntersLoop;
  };
  llvm::SmallVector<Step> Open;
  if (!Blocks.empty() && Reaching)
    Open.push_back({In.Code->blockAt(Start), Start, Reaching, false});
  llvm::DenseMap<size_t, unsigned> Seen;
  while (!Open.empty()) {
    Step Now = Open.pop_back_val();
    const Block &Own = Blocks[Now.Index];
    const Moment End =
        Now.Index + 1 < Blocks.size() ? Blocks[Now.Index + 1].First : ~0U;
    for (auto It = llvm::partition_point(
             In.Events, [&](const Event &E) { return E.When < Now.From; });
         It != In.Events.end() && It->When < End && Now.Reaching; ++It)
      // A destructor shares its moment with the event that it follows.
      if (!IsAfter || It->When > Start || It->is(Action::Unseen))
        Now.Reaching = pass(*It, Now.Reaching, Out);
    IsAfter = false;
    if (Own.IsExit)
      Out.AtExit |= Now.Reaching;
    auto Go = [&](size_t To, unsigned Taken) {
      const bool Enters = Blocks[To].StartsFor && To > Now.Index;
      unsigned &Old = Seen[(2 * To) + Enters];
      if (Taken & ~Old)
        Open.push_back({To, Blocks[To].First, Old |= Taken, Enters});
    };
    const unsigned Failing = followedBy(Now.Reaching, Failed);
    for (const auto &[I, To] : llvm::enumerate(Own.Next))
      Go(To, Now.EntersLoop && I > 0 ? 0 : Now.Reaching);
    for (const uint32_t To : Own.OnFailure)
      Go(To, Failing);
  }
}

const Search::Outlook &Search::whole(const Routine &R) {
  // A recursive call finds this, and so excuses what follows it.
  const auto [Entry, IsNew] =
      Wholes.try_emplace(&R, Outlook{{}, Excused, /*MeetsExcuse=*/true});
  if (IsNew)
    Entry->second = from(R, 0);
  return Entry->second;
}

Search::Outlook Search::from(const Routine &In, Moment Start) {
  Outlook Out;
  walk(In, Start, /*IsAfter=*/false, Plain, Out);
  return Out;
}

const Search::Outlook &Search::after(const Occurrence &Start) {
  std::vector<const Event *> Key;
  for (const Occurrence *Each = &Start; Each; Each = Each->Inner)
    Key.push_back(Each->At);
  const auto [Entry, IsNew] = Afters.try_emplace(std::move(Key));
  Outlook &Out = Entry->second;
  if (IsNew && Start.Inner)
    Out = after(*Start.Inner);
  if (IsNew)
    walk(*Start.At->In, Start.At->When, /*IsAfter=*/true,
         Start.Inner ? Out.AtExit : Plain, Out);
  return Out;
}

bool areAllSeen(llvm::ArrayRef<const Event *> Events, const Occurrence &Start,
                const Search::Outlook &Found, const LinkedProgram &Program) {
  auto IsRunning = [&](const Routine *R) { return R == Start.At->In; };
  RoutineSet Leading;
  for (const Event *Each : Events)
    if (!IsRunning(Each->In))
      Leading.insert(Each->In);
  addCallers(Leading,
             [&](const LinkedCall &Each) { return !IsRunning(Each.From); });
  bool AreSeen = true;
  for (const Routine *Each : Leading)
    // The summaries have no calls of destructors.
    AreSeen &= !llvm::StringRef(Each->Is->Is->Name).starts_with("~") &&
               (!Found.MeetsUnseenCode ||
                Program.hasAllCalls(*Each, LinkedProgram::Unparsed));
  return AreSeen;
}

} // namespace cusym::program
