// Replaces the default retry limit at run time and reads it in a kernel.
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

__constant__ int retryLimit = 3;
__device__ int seen;

__global__ void readLimit() { seen = retryLimit; }

int main() {
  int wanted = 8;
  CHECK(cudaMemcpyToSymbol(retryLimit, &wanted, sizeof wanted)); // BUG
  readLimit<<<1, 1>>>();
  CHECK(cudaGetLastError());
  CHECK(cudaDeviceSynchronize());
  int got = 0;
  CHECK(cudaMemcpyFromSymbol(&got, seen, sizeof got));
  return got == 8 ? 0 : 1;
}
