// Copies that confuse a pointer with what it points to, in both directions.
__device__ int *cells;
__constant__ int offsets[2];

__global__ void check(int *ok) { *ok = cells && cells[1] == 12 && offsets[1] == 6; }

static bool device_agrees() {
  int *d_ok = nullptr, ok = 0;
  if (cudaMalloc(&d_ok, sizeof ok) != cudaSuccess) return false;
  check<<<1, 1>>>(d_ok);
  return cudaMemcpy(&ok, d_ok, sizeof ok, cudaMemcpyDeviceToHost) == cudaSuccess && ok == 1;
}

int main() {
  const int values[2] = {11, 12}, shifts[2] = {5, 6};
  const int *source = shifts;
  int *buffer = nullptr;
  cudaMalloc(&buffer, sizeof values);
  cudaMemcpyToSymbol(cells, &buffer, sizeof buffer);
  int *d_cells = nullptr;
  cudaMemcpyFromSymbol(&d_cells, cells, sizeof(d_cells));
  cudaMemcpy(d_cells, values, 2 * sizeof(int), cudaMemcpyHostToDevice); // BUG
  cudaMemcpyToSymbol(offsets, source, sizeof offsets); // BUG
  return device_agrees() ? 0 : 1;
}
