// Gives a global list its storage and length and fills it in a kernel.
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

struct List {
  int *items;
  int length;
};
__device__ List list;
__device__ int filled;

__global__ void fill() {
  for (int i = 0; i < list.length; ++i) filled += list.items[i] = i;
}

int main() {
  List h_list{};
  CHECK(cudaMalloc(&h_list.items, 5 * sizeof(int))); // BUG
  h_list.length = 5; // BUG
  CHECK(cudaMemcpyToSymbol(list, &h_list, sizeof(h_list)));
  fill<<<1, 1>>>();
  CHECK(cudaGetLastError());
  CHECK(cudaDeviceSynchronize());
  int got = 0;
  CHECK(cudaMemcpyFromSymbol(&got, filled, sizeof got));
  return got == 10 ? 0 : 1;
}
