// A function used on both sides reads a const __constant__ table; built by clang, the host sees zeros.
#include <cuda_runtime.h>

constexpr __constant__ double limits[2] = {0.0, 1000.0};

__host__ __device__ double limit(int i) {
  return limits[i]; // BUG
}

__global__ void probe(double *out) { *out = limit(1); }

int main(int argc, char **) {
  double *d_out, onDevice = 0;
  cudaMalloc(&d_out, sizeof(double));
  probe<<<1, 1>>>(d_out);
  cudaMemcpy(&onDevice, d_out, sizeof(double), cudaMemcpyDeviceToHost);
  return onDevice == 1000.0 && limit(argc) == 1000.0 ? 0 : 1;
}
