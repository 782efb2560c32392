// Each pass injects a source term and then steps; the step is a std::bind object.
#include <functional>
__device__ float d_source[4];
__device__ float d_total;
__global__ void absorb() { for (float s : d_source) d_total += s; }

struct Solver {
  void step(int times) { while (times--) absorb<<<1, 1>>>(); cudaDeviceSynchronize(); }
};

int main() {
  Solver solver;
  auto step = std::bind(&Solver::step, &solver, 1);
  for (int i = 0; i < 4; ++i) {
    const float h_source = 1;
    cudaMemcpyToSymbol(d_source, &h_source, sizeof(h_source),
                       i * sizeof(d_source[0])); // BUG
    step();
  }
  float total = 0;
  cudaMemcpyFromSymbol(&total, d_total, sizeof total);
  return total == 1 + 2 + 3 + 4 ? 0 : 1;
}
