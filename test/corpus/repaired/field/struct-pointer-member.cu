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
  int *h_items = nullptr;
  CHECK(cudaMalloc(&h_items, 5 * sizeof(int))); // BUG
  CHECK(cudaMemcpyToSymbol(list, &h_items, sizeof(h_items), offsetof(List, items)));
  const int h_length = 5;
  CHECK(cudaMemcpyToSymbol(list, &h_length, sizeof(h_length), offsetof(List, length))); // BUG
  fill<<<1, 1>>>();
  CHECK(cudaGetLastError());
  CHECK(cudaDeviceSynchronize());
  int got = 0;
  CHECK(cudaMemcpyFromSymbol(&got, filled, sizeof got));
  return got == 10 ? 0 : 1;
}
