// A function used on both sides reads a __constant__ table that is filled at run time.
#include <cuda_runtime.h>

__constant__ double limits[2];

__host__ __device__ double limit(int i) {
#ifdef __CUDA_ARCH__
  return limits[i]; // BUG
#else
  double h_limits = 0;
  cudaMemcpyFromSymbol(&h_limits, limits, sizeof(h_limits), i * sizeof(limits[0]));
  return h_limits; // BUG
#endif
}

__global__ void probe(double *out) { *out = limit(1); }

int main(int argc, char **) {
  const double values[2] = {0.0, 1000.0};
  cudaMemcpyToSymbol(limits, values, sizeof values);
  double *d_out, onDevice = 0;
  cudaMalloc(&d_out, sizeof(double));
  probe<<<1, 1>>>(d_out);
  cudaMemcpy(&onDevice, d_out, sizeof(double), cudaMemcpyDeviceToHost);
  return onDevice == 1000.0 && limit(argc) == 1000.0 ? 0 : 1;
}
