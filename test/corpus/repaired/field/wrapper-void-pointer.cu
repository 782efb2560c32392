// Finds the device address of a variable through a helper and writes a value to it.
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

__device__ int quota;
__device__ int doubled;

__global__ void twice() { doubled = 2 * quota; }

static void *whereIs(void *handle) {
  void *address = nullptr;
  CHECK(cudaGetSymbolAddress(&address, static_cast<const void *>(handle))); // BUG
  return address;
}

int main() {
  int wanted = 9;
  CHECK(cudaMemcpy(whereIs(&quota), &wanted, sizeof wanted, cudaMemcpyHostToDevice));
  twice<<<1, 1>>>();
  CHECK(cudaGetLastError());
  CHECK(cudaDeviceSynchronize());
  int got = 0;
  CHECK(cudaMemcpyFromSymbol(&got, doubled, sizeof got));
  return got == 18 ? 0 : 1;
}
