#include "simulation/Machine.h"

using namespace clang;

namespace cusym {

/// Whether \p N reads memory anew in each pass of a loop.
static bool mayPoll(const Node &N) {
  const std::optional<Call> C = Call::at(N);
  const bool IsFresh = C ? C->Callee && isLibrary(*C->Callee) && C->arg(1) &&
                               C->Args[0]->type()->isPointerType() &&
                               !N.isDiscarded()
                         : N.isCast(CK_LValueToRValue) &&
                               N.Children[0]->type().isVolatileQualified();
  for (const Node *Up = &N; IsFresh && Up; Up = Up->Parent)
    if (Up->isRepeated())
      return true;
  return false;
}

Simulation::Simulation(const Facts &F, SimulationOptions Options)
    : F(F), Options(Options) {
  Incidents = simulation::Machine(F, Options).run();
  HasPollingKernel =
      !Incidents.empty() && llvm::any_of(F.index().bodies(), [](const Body &B) {
        return B.OnDevice && B.any(mayPoll);
      });
}

} // namespace cusym
