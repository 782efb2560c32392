// Keeps a buffer in a global pointer, fills it in a kernel and copies it back.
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

__device__ int *cells;

__global__ void fill(int *out) { *out = 6; }

int main() {
  int *h_cells = nullptr;
  CHECK(cudaMalloc(&h_cells, sizeof(int))); // BUG
  CHECK(cudaMemcpyToSymbol(cells, &h_cells, sizeof(h_cells)));
  fill<<<1, 1>>>(h_cells); // BUG
  CHECK(cudaGetLastError());
  CHECK(cudaDeviceSynchronize());
  int got = 0;
  CHECK(cudaMemcpy(&got, h_cells, sizeof got, cudaMemcpyDeviceToHost)); // BUG
  return got == 6 ? 0 : 1;
}
