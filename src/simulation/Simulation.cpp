#include "simulation/Machine.h"

namespace cusym {

using simulation::BlockId, simulation::Extent, simulation::MemoryAccess,
    simulation::Value;

bool dependsOnOrderOfEvents(const Facts &F) {
  auto Orders = [](const Call &C) {
    const RuntimeFunction &Api = *C.api();
    if (Api.Does == Operation::Launch || Api.Does == Operation::ConfigureLaunch)
      return C.arg(Role::Stream) && !C.arg(Role::Stream)->core().isNull();
    return (Api.has(Role::Symbol) && Api.When != Timing::Immediate) ||
           llvm::is_contained({Operation::SetDevice, Operation::Reset,
                               Operation::BeginCapture},
                              Api.Does);
  };
  auto StartsThread = [](const Body &B) {
    return B.OnHost && B.any([](const Node &N) {
      const std::optional<Call> C = Call::at(N);
      return C && C->startsThread();
    });
  };
  return !F.variables().empty() &&
         (llvm::any_of(F.index().runtimeCalls(), Orders) ||
          llvm::any_of(F.index().bodies(), StartsThread));
}

Simulation::Simulation(const Facts &F, SimulationOptions Options)
    : F(F), Options(std::move(Options)), Blocks{{Region::Unknown}},
      Now(simulation::Memory(Blocks, Globals, Unknowns)) {}

std::unique_ptr<Simulation> Simulation::create(const Facts &F,
                                               SimulationOptions Options) {
  return std::make_unique<simulation::Machine>(F, std::move(Options));
}

int64_t Simulation::currentDevice() const {
  return Now.Device.integer() >= 0 ? Now.Device.Number
                                   : -std::max<int64_t>(Now.Device.Id, 1);
}

bool Simulation::isPageable(const Value &Pointer) const {
  const simulation::Block &Own = block(Pointer.block());
  // Unseen code may have pinned what it can get at.
  const bool IsShared =
      Own.IsLost ||
      (Own.Var && Own.Var->hasGlobalStorage() &&
       (Own.Var->isExternallyVisible() || uses(Operation::Register)));
  return cusym::isPageable(regionOf(Pointer.block())) &&
         !(IsShared && Now.HasRunUnseenCode);
}

bool Simulation::overlap(BlockId In, Extent A, Extent B) const {
  auto IsWhole = [&](Extent Each) {
    return Each.Offset == 0 &&
           (!Each.Size || Each.Size == Blocks[In].Size.integer());
  };
  if (A.Size == 0 || B.Size == 0)
    return false;
  if (!A.Offset || !B.Offset)
    return IsWhole(A) || IsWhole(B);
  return *A.Offset - *B.Offset < B.Size.value_or(1) &&
         *B.Offset - *A.Offset < A.Size.value_or(1);
}

bool Simulation::differ(const MemoryAccess &A, const MemoryAccess &B) const {
  int64_t Equal = 0;
  for (const auto &[Offset, Cell] : A.Data) {
    const auto Other = B.Data.find(Offset);
    if (Other == B.Data.end())
      continue;
    const Value &Mine = Cell.Holds, &Theirs = Other->second.Holds;
    if (Mine.isSame(Theirs))
      Equal += Cell.Size;
    else if (Mine.truth() ? Theirs.truth() || Theirs.Id
                          : Mine.Id && (Mine.Id == Theirs.Id || Theirs.truth()))
      return true;
  }
  if (Equal == A.Bytes.Size || !A.Source.block() || !B.Source.block())
    return false;
  // A local that a function fills in each call may well get the same values.
  const simulation::Block &First = Blocks[A.Source.block()],
                          &Second = Blocks[B.Source.block()];
  if (&First != &Second)
    return First.Origin != Second.Origin || First.Var != Second.Var;
  return A.Version != B.Version || (A.Source.offset() && B.Source.offset() &&
                                    A.Source.Number != B.Source.Number);
}

} // namespace cusym
