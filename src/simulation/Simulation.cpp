#include "simulation/Machine.h"

namespace cusym {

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

Simulation::Simulation(const Facts &F, SimulationOptions Given)
    : F(F), Options(std::move(Given)) {
  Incidents = simulation::Machine(F, Options).run();
}

} // namespace cusym
