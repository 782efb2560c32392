#include "simulation/Machine.h"

namespace cusym {

Simulation::Simulation(const Facts &F, SimulationOptions Options)
    : F(F), Options(Options) {
  Incidents = simulation::Machine(F, Options).run();
}

} // namespace cusym
