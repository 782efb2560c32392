// Elements and rows of a non-square array, with index expressions of low precedence.
__constant__ short grid[3][5] = {{1, 2, 3, 4, 5}, {6, 7, 8, 9, 10}, {11, 12, 13, 14, 15}};

__global__ void check(int *ok) { *ok = grid[2][1] == -1 && grid[1][4] == 110 && grid[0][0] == 42 && grid[2][0] == -2 && grid[1][2] == 8; }

static bool device_agrees() {
  int *ok = nullptr;
  if (cudaMallocManaged(&ok, sizeof *ok) != cudaSuccess) return false;
  *ok = 0;
  check<<<1, 1>>>(ok);
  return cudaDeviceSynchronize() == cudaSuccess && cudaGetLastError() == cudaSuccess && *ok == 1;
}

int main(int argc, char **) {
  int one = argc > 0;
  const short h_grid = -1;
  cudaMemcpyToSymbol(grid, &h_grid, sizeof(h_grid), (one + 1) * sizeof(grid[0]) + one * sizeof(grid[0][0])); // BUG
  short h_grid2 = 0;
  cudaMemcpyFromSymbol(&h_grid2, grid, sizeof(h_grid2), (one ? 1 : 0) * sizeof(grid[0]) + (one << 2) * sizeof(grid[0][0]));
  h_grid2 += 100;
  cudaMemcpyToSymbol(grid, &h_grid2, sizeof(h_grid2), (one ? 1 : 0) * sizeof(grid[0]) + (one << 2) * sizeof(grid[0][0])); // BUG
  const short h_grid3 = 42;
  cudaMemcpyToSymbol(grid, &h_grid3, sizeof(h_grid3)); // BUG
  const short h_grid4 = -2;
  cudaMemcpyToSymbol(grid, &h_grid4, sizeof(h_grid4), 2 * sizeof(grid[0])); // BUG
  short h_grid5 = 0;
  cudaMemcpyFromSymbol(&h_grid5, grid, sizeof(h_grid5), 2 * sizeof(grid[0]) + (sizeof grid[0] / sizeof grid[0][0] - 1) * sizeof(grid[0][0]));
  int corner = h_grid5; // BUG
  int row_sum = 0;
  decltype(grid) h_grid6{};
  cudaMemcpyFromSymbol(h_grid6, grid, sizeof(h_grid6));
  for (int c = 0; c < 5; ++c) row_sum += h_grid6[0][c]; // BUG
  return corner == 15 && row_sum == 56 && device_agrees() ? 0 : 1;
}
