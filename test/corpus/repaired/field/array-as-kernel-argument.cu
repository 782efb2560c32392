// Uploads a palette and passes it to a kernel that looks up one entry.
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

__device__ int palette[4];
__device__ int colour;

__global__ void lookUp(const int *table, int i) { colour = table[i]; }

int main() {
  const int wanted[4] = {11, 22, 33, 44};
  CHECK(cudaMemcpyToSymbol(palette, wanted, sizeof wanted));
  int *d_palette = nullptr;
  CHECK(cudaGetSymbolAddress((void **)&d_palette, palette));
  lookUp<<<1, 1>>>(d_palette, 2); // BUG
  CHECK(cudaGetLastError());
  CHECK(cudaDeviceSynchronize());
  int got = 0;
  CHECK(cudaMemcpyFromSymbol(&got, colour, sizeof got));
  return got == 33 ? 0 : 1;
}
