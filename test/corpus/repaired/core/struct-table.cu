// The host fills a table inside a __device__ struct and expects a kernel to update it.
#include <cuda_runtime.h>

struct Table {
  int cell[64];
};
__device__ Table table;

__global__ void triple() { table.cell[threadIdx.x] *= 3; }

// readSymbol() copies a part of a device variable to the host.
template <class S, class T>
static T readSymbol(const S &symbol, const T &part) {
  const size_t offset = (const char *)&part - (const char *)&symbol;
  T value{};
  cudaMemcpyFromSymbol((void *)&value, (const void *)&symbol, sizeof(value), offset);
  return value;
}

int main() {
  int h_cell[64]{};
  for (int i = 0; i < 64; ++i)
    h_cell[i] = i; // BUG
  cudaMemcpyToSymbol(table, h_cell, 64 * sizeof(h_cell[0]), offsetof(Table, cell));
  triple<<<1, 64>>>();
  if (cudaDeviceSynchronize() != cudaSuccess) return 2;
  return readSymbol(table, table.cell[7]) == 21 ? 0 : 1; // BUG
}
