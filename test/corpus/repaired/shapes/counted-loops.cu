// A loop becomes one transfer of just its rows, unless it can reach the device.
__device__ int row[8] = {1, 1, 1, 1, 1, 1, 1, 1};
__device__ float grid[2][3];
__device__ int steps[3];
__device__ int sum;

__global__ void gather(int i) { sum += steps[i]; }
__global__ void check(int *ok) {
  *ok = row[1] == 1 && row[2] == 20 && row[4] == 40 && row[5] == 1 && grid[1][2] == 5.f && sum == 6;
}

static bool device_agrees() {
  int *d_ok = nullptr, ok = 0;
  if (cudaMalloc(&d_ok, sizeof ok) != cudaSuccess) return false;
  check<<<1, 1>>>(d_ok);
  return cudaMemcpy(&ok, d_ok, sizeof ok, cudaMemcpyDeviceToHost) == cudaSuccess && ok == 1;
}

int main(int argc, char **) {
  const int end = argc + 4;
  int h_row[8]{};
  cudaMemcpyFromSymbol(h_row, row, sizeof(h_row));
  for (int i = 2; i < end; ++i)
    h_row[i] = 10 * i; // BUG
  for (int i = end; i < 3; ++i)
    h_row[i] = -1; // BUG
  cudaMemcpyToSymbol(row, h_row, sizeof(h_row));
  float h_grid[2][3]{};
  for (int y = 0; y < 2; ++y)
    for (int x = 0; x < 3; ++x)
      h_grid[y][x] = 3 * y + x; // BUG
  cudaMemcpyToSymbol(grid, h_grid, 2 * sizeof(h_grid[0]));
  for (int i = 0; i < 3; ++i) {
    const int h_steps = i + 1;
    cudaMemcpyToSymbol(steps, &h_steps, sizeof(h_steps), i * sizeof(steps[0])); // BUG
    gather<<<1, 1>>>(i);
  }
  return device_agrees() ? 0 : 1;
}
