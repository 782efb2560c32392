#include "cusym/facts/DeviceState.h"
#include "llvm/ADT/MapVector.h"
#include "llvm/ADT/SetOperations.h"
#include <set>

using namespace clang;

namespace cusym {

DeviceState::DeviceState(const Facts &F, const EffectAnalysis &Code) : F(F) {
  findCaptures();
  findEndOfStart(Code);
  NodeSet Resets;
  bool LeavesFirst = false;
  for (const Call &C : F.index().runtimeCalls())
    if (C.performs(Operation::SetDevice)) {
      Switches.insert(C.At);
      LeavesFirst |= F.constant(*C.Args[0]) != 0;
    } else if (C.performs(Operation::Reset)) {
      Changes.insert(C.At);
      // An error check resets the device only on its way out.
      if (!F.isAvoidable(*C.At))
        Resets.insert(C.At);
    } else if (C.performs(Operation::ConfigureLaunch) ||
               C.performs(Operation::Launch)) {
      Launches.insert(C.At);
    }
  if (LeavesFirst)
    llvm::set_union(Changes, Switches);
  if (!Changes.empty())
    AfterChange = following(
        llvm::set_intersection(Changes, following(Launches, {})), Launches);
  for (NodeSet *Calls : {&Switches, &Resets}) {
    addCallsLeadingTo(*Calls);
    for (const Node *N : *Calls)
      Switching.insert(N->In);
  }
  for (const Node *Switch : Switches)
    SwitchPositions[Switch->In].push_back(
        F.execution().general(*Switch->In).flow().position(*Switch));
  for (auto &[B, Positions] : SwitchPositions)
    llvm::sort(Positions);
}

void DeviceState::findEndOfStart(const EffectAnalysis &Code) {
  const Body *Main = nullptr;
  for (const Body &B : F.index().bodies())
    if (B.isMain() && !B.HasLabels)
      Main = &B;
    else if (!B.function() && B.OnHost && Code.reachesDevice(*B.Roots.back()))
      return;
  if (!Main)
    return;
  EndOfStart = Main->Roots.back()->Last;
  Main->any([&](const Node &N) {
    const std::optional<Call> C = Call::at(N);
    const bool Ends = C && Code.reachesDevice(N) &&
                      !C->performs(Operation::SetDevice) &&
                      !countsDevices(C->Callee);
    for (const Node *Up = &N; Ends && Up; Up = Up->Parent)
      if (Up == &N || Up->isRepeated())
        EndOfStart = (Up == &N ? N : *Up->Parent).First - 1;
    return Ends;
  });
}

void DeviceState::findCaptures() {
  // For each body, its calls that begin a capture (true) or end one (false).
  llvm::MapVector<const Body *, llvm::DenseMap<const Node *, bool>> Events;
  for (const Call &C : F.index().runtimeCalls())
    if (C.performs(Operation::BeginCapture) ||
        C.performs(Operation::EndCapture))
      Events[C.At->In][C.At] = C.performs(Operation::BeginCapture);
  for (size_t I = 0; I < Events.size(); ++I) {
    const auto [B, Own] = Events.begin()[static_cast<long>(I)];
    const bool Begins = llvm::is_contained(llvm::make_second_range(Own), true);
    const bool Ends = llvm::is_contained(llvm::make_second_range(Own), false);
    for (const Call &Caller : B->callers()) {
      // A function that only begins a capture, or only ends one, does so for
      // its callers.
      if (Begins != Ends)
        Events[Caller.At->In][Caller.At] = Begins;
      // What it is given to run, it may run during the capture.
      for (const CallEdge &E : Caller.At->In->Outgoing)
        if (Begins && Caller.At->contains(*E.At) && E.To != B)
          Captured.insert(E.To);
    }
  }
  for (const auto &Entry : Events) {
    F.execution()
        .general(*Entry.first)
        .explore({}, [&](const Node &N, Paths &Here) {
          if (llvm::any_of(Here.Groups,
                           [](const Paths::Group &G) { return G.Mark.Flags; }))
            Capturing.insert(&N);
          if (const auto It = Entry.second.find(&N); It != Entry.second.end())
            Here.retag([&](Tag) { return Tag{nullptr, It->second}; });
        });
    for (const CallEdge &E : Entry.first->Outgoing)
      if (isCapturing(*E.At))
        Captured.insert(E.To);
  }
  addCallees(Captured, [](const CallEdge &E) { return E.isCall(); });
}

bool DeviceState::isCapturing(const Node &Start) const {
  if (Capturing.empty())
    return false;
  // A statement such as a loop is no step, but begins with one.
  const Node *N = &Start;
  while (!Capturing.contains(N) && !N->Children.empty())
    N = N->Children.front();
  return Capturing.contains(N);
}

bool DeviceState::switchesDuring(const Node &Start, const Flow &Address) const {
  const auto It = SwitchPositions.find(Start.In);
  if (It == SwitchPositions.end())
    return false;
  const ControlFlow &Order = F.execution().general(*Start.In).flow();
  const Window Life =
      Order.withLoops({Order.position(Start), Address.LastPosition});
  const auto Next = llvm::upper_bound(It->second, Life.First);
  return Next != It->second.end() && *Next <= Life.Last;
}

DeviceState::NodeSet DeviceState::following(const NodeSet &Starts,
                                            NodeSet Stops) const {
  addCallsLeadingTo(Stops);
  // A body, a position in it, and whether its callers come next.
  using Point = std::tuple<const Body *, unsigned, bool>;
  std::vector<Point> Open;
  std::set<Point> Seen;
  auto FlowOf = [&](const Body *B) -> const ControlFlow & {
    return F.execution().general(*B).flow();
  };
  auto Add = [&](const Point &P) {
    if (Seen.insert(P).second)
      Open.push_back(P);
  };
  auto Advance = [&](const Body *B, unsigned At, bool Returns) {
    const ArrayRef<ControlFlow::Block> Blocks = FlowOf(B).blocks();
    const ControlFlow::Block &Block = Blocks[FlowOf(B).blockAt(At)];
    if (At < Block.Steps.Last)
      return Add({B, At + 1, Returns});
    for (const ControlFlow::Edge &E : Block.Edges)
      Add({B, Blocks[E.To].Steps.First, Returns});
  };
  auto Resume = [&](const Node &N) {
    Advance(N.In, FlowOf(N.In).position(N), true);
  };
  for (const Node *Start : Starts)
    Resume(*Start);
  NodeSet Found;
  while (!Open.empty()) {
    const auto [B, At, Returns] = Open.back();
    Open.pop_back();
    const Node *Step = FlowOf(B).step(At);
    if (const std::optional<Call> C = Step ? Call::at(*Step) : std::nullopt) {
      SmallVector<Call, 2> Targets = F.index().targetsOf(*C);
      Targets.push_back(*C);
      for (const Call &Each : Targets)
        if (const Body *Callee = F.index().bodyOf(Each.Callee);
            Callee && Callee->OnHost)
          Add({Callee, 0, false});
    }
    if (Step)
      Found.insert(Step);
    if (!Step || !Stops.contains(Step))
      Advance(B, At, Returns);
    if (Returns && FlowOf(B).blockAt(At) == FlowOf(B).exit())
      for (const CallEdge &E : B->Incoming)
        if (E.At->In->OnHost)
          Resume(*E.At);
  }
  return Found;
}

bool DeviceState::mayLose(const VarDecl &Var) const {
  if (Changes.empty())
    return false;
  NodeSet Writes, Reads;
  for (const Use *U : F.usesOf(Var))
    for (const Sink &End : U->Ends.Sinks) {
      if (End.writes())
        Writes.insert(U->Ref);
      if (End.mayReadOnHost() || End.Kind == Sink::Update)
        Reads.insert(U->Ref);
    }
  if (!llvm::set_intersection(Reads, AfterChange).empty())
    return true;
  for (const SymbolCall *SC : F.callsOf(Var))
    if (SC->isUpload())
      Writes.insert(SC->C.At);
    else
      Reads.insert(SC->C.At);
  const NodeSet Later = llvm::set_intersection(Changes, following(Writes, {}));
  // A loop over the devices makes all of its writes again for each.
  const NodeSet After = following(
      Later,
      llvm::set_is_subset(Writes, following(Later, {})) ? Writes : NodeSet());
  return !llvm::set_intersection(Reads, After).empty() ||
         !llvm::set_intersection(Launches, After).empty();
}

} // namespace cusym
