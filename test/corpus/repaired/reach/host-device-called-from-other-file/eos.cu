// Within this file, only the kernel calls pressure().
#include "eos.h"
__constant__ double adiabaticIndex;
__host__ __device__ double pressure(double energy) {
#ifdef __CUDA_ARCH__
  return (adiabaticIndex - 1.0) * energy; // BUG
#else
  double h_adiabaticIndex = 0;
  cudaMemcpyFromSymbol(&h_adiabaticIndex, adiabaticIndex, sizeof(h_adiabaticIndex));
  return (h_adiabaticIndex - 1.0) * energy; // BUG
#endif
}
__global__ void evaluate(double energy, double *p) { *p = pressure(energy); }

void setGamma(double value) { cudaMemcpyToSymbol(adiabaticIndex, &value, sizeof value); }
double pressureOnDevice(double energy) {
  double *p, got = 0;
  cudaMalloc(&p, sizeof got);
  evaluate<<<1, 1>>>(energy, p);
  cudaMemcpy(&got, p, sizeof got, cudaMemcpyDeviceToHost);
  return got;
}
