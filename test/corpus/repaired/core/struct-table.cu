// The host fills a table inside a __device__ struct and expects a kernel to update it.
#include <cuda_runtime.h>

struct Table {
  int cell[64];
};
__device__ Table table;

__global__ void triple() { table.cell[threadIdx.x] *= 3; }

int main() {
  int h_table_cell[64]{};
  for (int i = 0; i < 64; ++i)
    h_table_cell[i] = i; // BUG
  cudaMemcpyToSymbol(table, h_table_cell, 64 * sizeof(h_table_cell[0]),
                     offsetof(Table, cell));
  triple<<<1, 64>>>();
  if (cudaDeviceSynchronize() != cudaSuccess) return 2;
  int h_table_cell2 = 0;
  cudaMemcpyFromSymbol(&h_table_cell2, table, sizeof(h_table_cell2),
                       offsetof(Table, cell) + 7 * sizeof(table.cell[0]));
  return h_table_cell2 == 21 ? 0 : 1; // BUG
}
