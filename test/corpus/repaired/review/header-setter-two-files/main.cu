// nvcc: -rdc=true
#include "physics.cuh"
int main() {
  using namespace physics;
  setSpring(4, 1);
  const float h_constants_g = 10;
  cudaMemcpyToSymbol(constants, &h_constants_g, sizeof(h_constants_g),
                     offsetof(physics::Constants, g)); // BUG
  return force(2) == 19 && stiffness() == 4 ? 0 : 1;
}
