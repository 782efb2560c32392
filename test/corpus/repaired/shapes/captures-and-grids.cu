// Addresses that lambdas carry to the device, a large grid, and a run-time array bound.
#include <array>
#include <vector>
__device__ int cells[4], total, length;
__device__ int grid[256][128];

template <class F> __global__ void apply(F f) { f(); }
__global__ void add(int *values) { total += values[0] + values[1] + grid[255][127]; }

int main() {
  std::vector<std::array<int, 128>> h_grid(256);
  for (int row = 0; row < 256; ++row)
    for (int column = 0; column < 128; ++column)
        h_grid[row][column] = row + column; // BUG
  cudaMemcpyToSymbol(grid, h_grid.data(), 256 * sizeof(h_grid[0]));
  int *d_cells = nullptr;
  cudaGetSymbolAddress((void **)&d_cells, cells);
  int *first = d_cells; // BUG
  apply<<<1, 1>>>([=] __device__() { first[0] = 1; });
  apply<<<1, 1>>>([second = d_cells + 1] __device__() {
    *second = 2, length = 3;
  }); // BUG
  cudaLaunchConfig_t config = {};
  config.gridDim = config.blockDim = dim3(1);
  int (*d_cells2)[4] = nullptr;
  cudaGetSymbolAddress((void **)&d_cells2, cells);
  cudaLaunchKernelEx(&config, add, (*d_cells2)); // BUG
  int h_length = 0;
  cudaMemcpyFromSymbol(&h_length, length, sizeof(h_length));
  char text[h_length]; // BUG
  int h_total = 0;
  cudaMemcpyFromSymbol(&h_total, total, sizeof(h_total));
  return h_total == 385 && sizeof text == 3 ? 0 : 1; // BUG
}
