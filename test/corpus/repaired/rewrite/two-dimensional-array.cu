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
  short h_grid[3][5]{};
  cudaMemcpyFromSymbol(h_grid, grid, sizeof(h_grid));
  h_grid[one + 1][one] = -1; // BUG
  h_grid[one ? 1 : 0][one << 2] += 100; // BUG
  **h_grid = 42; // BUG
  *h_grid[2] = -2; // BUG
  cudaMemcpyToSymbol(grid, h_grid, sizeof(h_grid));
  int corner = h_grid[2][sizeof grid[0] / sizeof grid[0][0] - 1]; // BUG
  int row_sum = 0;
  for (int c = 0; c < 5; ++c) row_sum += h_grid[0][c]; // BUG
  return corner == 15 && row_sum == 56 && device_agrees() ? 0 : 1;
}
