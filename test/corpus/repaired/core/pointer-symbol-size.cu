// A __device__ pointer is copied to and from as though it were the buffer it points to.
#include <cuda_runtime.h>

#define COUNT 32
#define REQUIRE(call) do { if ((call) != cudaSuccess) return 2; } while (0)

__device__ double *samples;

__global__ void fill() { samples[threadIdx.x] = 0.5 * threadIdx.x; }

int main() {
  double host[COUNT] = {}, *buffer;
  REQUIRE(cudaMalloc(&buffer, sizeof(double) * COUNT));
  REQUIRE(cudaMemcpyToSymbol(samples, &buffer, sizeof(samples))); // BUG
  fill<<<1, COUNT>>>();
  double *d_samples = nullptr;
  REQUIRE(cudaMemcpyFromSymbol(&d_samples, samples, sizeof(d_samples)));
  REQUIRE(cudaMemcpy(host, d_samples, sizeof(double) * COUNT,
                     cudaMemcpyDeviceToHost)); // BUG
  return host[10] == 5.0 ? 0 : 1;
}
