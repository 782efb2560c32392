// The right side of an assignment runs before the left side is indexed or read.
__device__ int sum = 1;
__device__ int cells[4];

__global__ void jump() { sum = 100; }
__global__ void check(int *ok) { *ok = sum == 105 && cells[1] == 0 && cells[2] == 1; }

static bool device_agrees() {
  int *ok = nullptr;
  if (cudaMallocManaged(&ok, sizeof *ok) != cudaSuccess) return false;
  *ok = 0;
  check<<<1, 1>>>(ok);
  return cudaDeviceSynchronize() == cudaSuccess && cudaGetLastError() == cudaSuccess && *ok == 1;
}

static int launch_then_five() {
  jump<<<1, 1>>>();
  cudaDeviceSynchronize();
  return 5;
}

static int counter = 0;
static int next_number() { return ++counter; }

int main() {
  const auto operand = launch_then_five();
  int h_sum = 0;
  cudaMemcpyFromSymbol(&h_sum, sum, sizeof(h_sum));
  h_sum += operand;
  cudaMemcpyToSymbol(sum, &h_sum, sizeof(h_sum)); // BUG
  const int h_cells = next_number();
  const size_t cells_offset = next_number() * sizeof(cells[0]);
  cudaMemcpyToSymbol(cells, &h_cells, sizeof(h_cells), cells_offset); // BUG
  return device_agrees() ? 0 : 1;
}
