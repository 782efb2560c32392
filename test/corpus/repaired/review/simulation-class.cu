// The ordinary case: a class with init, step and a convergence test.
#include <cstdio>
#include <cstdlib>
#define CUDA_CHECK(call) do { cudaError_t e_ = (call); if (e_ != cudaSuccess) { std::fprintf(stderr, "%s\n", cudaGetErrorString(e_)); std::exit(3); } } while (0)
using real = double;
struct SimParams { int nx, ny; real dt, dx; float3 gravity; };
__constant__ SimParams c_params;
__device__ real d_residual = 8;
__global__ void relax() { d_residual *= c_params.dt * c_params.gravity.z; }

// readSymbol() copies a device variable to the host.
template <class T>
static T readSymbol(const T &symbol) {
  T value{};
  CUDA_CHECK(cudaMemcpyFromSymbol((void *)&value, (const void *)&symbol, sizeof(value)));
  return value;
}

class Simulation {
  int steps_ = 0;
public:
  void init(int n) {
    SimParams h_params{};
    h_params.nx = n; // BUG
    h_params.ny = 2 * n; // BUG
    h_params.dx = 1.0 / h_params.nx; // BUG
    h_params.dt = 0.25 * h_params.dx * n; // BUG
    h_params.gravity = make_float3(0, 0, 2); // BUG
    CUDA_CHECK(cudaMemcpyToSymbol(c_params, &h_params, sizeof(h_params)));
  }
  int run() {
    do {
      relax<<<1, 1>>>();
      CUDA_CHECK(cudaDeviceSynchronize());
    } while (++steps_ < 100 && readSymbol(d_residual) > 1); // BUG
    return steps_;
  }
};

int main() {
  Simulation sim;
  sim.init(16);
  return sim.run() == 3 ? 0 : 1;
}
