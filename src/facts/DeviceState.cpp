#include "cusym/facts/DeviceState.h"
#include "llvm/ADT/MapVector.h"

using namespace clang;

namespace cusym {

llvm::DenseSet<const Node *>
DeviceState::callsThat(Operation What,
                       llvm::function_ref<bool(const Node &)> Counts) const {
  llvm::DenseSet<const Node *> Calls;
  for (const Call &C : F.index().runtimeCalls())
    if (C.performs(What) && Counts(*C.At))
      Calls.insert(C.At);
  addCallsLeadingTo(Calls);
  return Calls;
}

DeviceState::DeviceState(const Facts &F, const EffectAnalysis &Code)
    : F(F), Code(Code) {
  findCaptures();
  Switches = callsThat(Operation::SetDevice, [](const Node &) { return true; });
  // An error check resets the device only on its way out.
  Resets = callsThat(Operation::Reset,
                     [&](const Node &N) { return !F.isAvoidable(N); });
  for (const auto *Calls : {&Switches, &Resets})
    for (const Node *N : *Calls)
      Switching.insert(N->In);
  llvm::SmallPtrSet<const Body *, 8> WithUses;
  for (const Use &U : F.uses()) {
    WithUses.insert(U.Ref->In);
    if (llvm::any_of(U.Ends.Sinks, std::mem_fn(&Sink::writes)))
      SetByHost.insert(U.Var);
  }
  for (const Node *Switch : Switches)
    if (WithUses.contains(Switch->In))
      SwitchPositions[Switch->In].push_back(
          F.execution().general(*Switch->In).flow().position(*Switch));
  for (auto &[B, Positions] : SwitchPositions)
    llvm::sort(Positions);
  if (!Switches.empty() || !Resets.empty())
    for (const Body *B : WithUses)
      findLosses(*B);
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

void DeviceState::findLosses(const Body &B) {
  // A path's tag has its last reset, unless a kernel may have run since.
  enum : unsigned { HasChosen = 1, HasLeftFirst = 2 };
  llvm::MapVector<const Node *, SmallVector<Tag, 1>> Before;
  F.execution().general(B).explore({}, [&](const Node &N, Paths &Here) {
    if (N.variable() && !F.usesOf(*N.variable()).empty()) {
      Before[&N].clear();
      for (const Paths::Group &G : Here.Groups)
        Before[&N].push_back(G.Mark);
    }
    const std::optional<Call> C = Call::at(N);
    if (!C)
      return;
    const bool IsFirst =
        C->performs(Operation::SetDevice) && F.constant(*C->Args[0]) == 0;
    Here.retag([&](Tag T) {
      if (Resets.contains(&N))
        T.At = &N;
      else if (Switches.contains(&N))
        T.Flags |= HasChosen | (IsFirst ? 0U : HasLeftFirst);
      else if (C->Callee && !isLibrary(*C->Callee) && Code.reachesDevice(N))
        T.At = nullptr;
      return T;
    });
  });
  // The solver has met the references in the order in which they can run.
  llvm::DenseMap<const VarDecl *, ArrayRef<Tag>> Previous;
  for (const auto &[Ref, Tags] : Before) {
    const ArrayRef<Tag> Earlier =
        std::exchange(Previous[Ref->variable()], Tags);
    for (const Tag &T : Tags)
      if (T.At && llvm::none_of(Earlier,
                                [&](const Tag &Old) { return Old.At == T.At; }))
        Losses[Ref] = Loss::Reset;
      else if ((T.Flags & HasLeftFirst) && !Earlier.empty() &&
               SetByHost.contains(holderAt(*Ref)) &&
               llvm::none_of(Earlier, [](const Tag &Old) {
                 return Old.Flags & HasChosen;
               }))
        Losses[Ref] = Loss::OtherDevice;
  }
}

DeviceState::Loss DeviceState::lossAt(const Use &U) const {
  const Loss Found =
      U.Ends.has(Sink::Write) ? Loss::None : Losses.lookup(U.Ref);
  // What the host expects to outlast a reset is the value in its own shadow.
  return Found == Loss::Reset &&
                 llvm::none_of(U.Ends.Sinks,
                               [](const Sink &End) {
                                 return End.mayReadOnHost() ||
                                        End.Kind == Sink::Update ||
                                        End.Kind == Sink::CopySource;
                               })
             ? Loss::None
             : Found;
}

} // namespace cusym
