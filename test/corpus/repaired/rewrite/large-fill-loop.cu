// A loop fills 10000 elements of a 16 MiB struct, too large to copy per element or onto the stack.
#include <vector>
struct Field { int cells[4 * 1024 * 1024]; };
__device__ Field field;

__global__ void mark_end() { field.cells[4 * 1024 * 1024 - 1] = -7; }
__global__ void check(int *ok) { *ok = field.cells[1] == 3 && field.cells[9999] == 29997 && field.cells[10000] == 0 && field.cells[4 * 1024 * 1024 - 1] == -7; }

static bool device_agrees() {
  int *ok = nullptr;
  if (cudaMallocManaged(&ok, sizeof *ok) != cudaSuccess) return false;
  *ok = 0;
  check<<<1, 1>>>(ok);
  return cudaDeviceSynchronize() == cudaSuccess && cudaGetLastError() == cudaSuccess && *ok == 1;
}

int main() {
  mark_end<<<1, 1>>>();
  cudaDeviceSynchronize();
  std::vector<int> h_field_cells(10000);
  for (int i = 0; i < 10000; ++i)
    h_field_cells[i] = 3 * i; // BUG
  cudaMemcpyToSymbol(field, h_field_cells.data(), 10000 * sizeof(h_field_cells[0]), offsetof(Field, cells));
  long long sum = 0;
  std::vector<int> h_field_cells2(10000);
  cudaMemcpyFromSymbol(h_field_cells2.data(), field, 10000 * sizeof(h_field_cells2[0]), offsetof(Field, cells));
  for (int i = 0; i < 10000; ++i) sum += h_field_cells2[i]; // BUG
  return sum == 149985000LL && device_agrees() ? 0 : 1;
}
