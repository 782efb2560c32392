// Addresses that lambdas carry to the device, a large grid, and a run-time array bound.
__device__ int cells[4], total, length;
__device__ int grid[256][128];

template <class F> __global__ void apply(F f) { f(); }
__global__ void add(int *values) { total += values[0] + values[1] + grid[255][127]; }

int main() {
  for (int row = 0; row < 256; ++row)
    for (int column = 0; column < 128; ++column) grid[row][column] = row + column; // BUG
  int *first = cells; // BUG
  apply<<<1, 1>>>([=] __device__() { first[0] = 1; });
  apply<<<1, 1>>>([second = cells + 1] __device__() { *second = 2, length = 3; }); // BUG
  cudaLaunchConfig_t config = {};
  config.gridDim = config.blockDim = dim3(1);
  cudaLaunchKernelEx(&config, add, cells); // BUG
  char text[length]; // BUG
  return total == 385 && sizeof text == 3 ? 0 : 1; // BUG
}
