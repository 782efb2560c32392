// `n` is the kernel's number of bodies and also the copy's number of bytes: one of eight arrives.
#include "bodies.h"
#include <cstdlib>
#define CUDA_OK(call) do { if ((call) != cudaSuccess) std::exit(2); } while (0)

constexpr std::size_t kMaxBodies = 64;
__constant__ double c_mass[kMaxBodies];
static std::size_t bodies = 0;

__global__ void addMasses(std::size_t n, double *total) {
  *total = 0;
  for (std::size_t i = 0; i < n; ++i) *total += c_mass[i];
}

void setMasses(const double *masses, std::size_t n) {
  if (n > kMaxBodies) std::exit(2);
  bodies = n;
  CUDA_OK(cudaMemcpyToSymbol(c_mass, masses, n * sizeof(c_mass[0]))); // BUG
}

double totalMass() {
  double *total, host;
  CUDA_OK(cudaMalloc(&total, sizeof host));
  addMasses<<<1, 1>>>(bodies, total);
  CUDA_OK(cudaMemcpy(&host, total, sizeof host, cudaMemcpyDeviceToHost));
  CUDA_OK(cudaFree(total));
  return host;
}
