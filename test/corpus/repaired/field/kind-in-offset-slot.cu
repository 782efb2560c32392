// Uploads a seed, advances it in a kernel and copies the result back.
#include <cstdio>
#include <cstdlib>
#include <cuda_runtime.h>

#define CHECK(call)                                                               \
  do {                                                                            \
    cudaError_t status = (call);                                                  \
    if (status != cudaSuccess) {                                                  \
      std::fprintf(stderr, "line %d: %s\n", __LINE__, cudaGetErrorName(status));  \
      std::exit(2);                                                               \
    }                                                                             \
  } while (0)

__device__ int seed;

__global__ void advance() { seed = seed * 3 + 1; }

int main() {
  int value = 7;
  CHECK(cudaMemcpyToSymbol(seed, &value, sizeof value, 0,
                           cudaMemcpyHostToDevice)); // BUG
  advance<<<1, 1>>>();
  CHECK(cudaGetLastError());
  CHECK(cudaDeviceSynchronize());
  CHECK(cudaMemcpyFromSymbol(&value, seed, sizeof value, 0,
                             cudaMemcpyDeviceToHost)); // BUG
  return value == 22 ? 0 : 1;
}
