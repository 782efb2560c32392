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

// writeSymbol() sets a part of a device variable.
template <class S, class T>
static T writeSymbol(S &symbol, T &part, std::decay_t<T> value) {
  const size_t offset = (const char *)&part - (const char *)&symbol;
  CHECK(cudaMemcpyToSymbol((const void *)&symbol, (void *)&value, sizeof(value),
                           offset));
  return value;
}

int main() {
  int *h_items = nullptr;
  CHECK(cudaMalloc(&h_items, 5 * sizeof(int))); // BUG
  CHECK(cudaMemcpyToSymbol(list, &h_items, sizeof(h_items),
                           offsetof(List, items)));
  writeSymbol(list, list.length, 5); // BUG
  fill<<<1, 1>>>();
  CHECK(cudaGetLastError());
  CHECK(cudaDeviceSynchronize());
  int got = 0;
  CHECK(cudaMemcpyFromSymbol(&got, filled, sizeof got));
  return got == 10 ? 0 : 1;
}
