// Range-based for loops read a device array, a member array and a row.
struct Bag { int size; float items[3]; };
__device__ int squares[5];
__constant__ Bag bag = {3, {0.5f, 1.5f, 2.f}};
__device__ int rows[2][2] = {{1, 2}, {3, 4}};

__global__ void prepare() { for (int i = 0; i < 5; ++i) squares[i] = i * i; }
__global__ void check(int *ok) { *ok = squares[4] == 16 && bag.size == 3 && rows[1][1] == 4; }

static bool device_agrees() {
  int *ok = nullptr;
  if (cudaMallocManaged(&ok, sizeof *ok) != cudaSuccess) return false;
  *ok = 0;
  check<<<1, 1>>>(ok);
  return cudaDeviceSynchronize() == cudaSuccess && cudaGetLastError() == cudaSuccess && *ok == 1;
}

int main() {
  prepare<<<1, 1>>>();
  cudaDeviceSynchronize();
  int sum = 0;
  float weight = 0;
  int h_squares[5]{};
  cudaMemcpyFromSymbol(h_squares, squares, sizeof(h_squares));
  for (int v : h_squares) sum += v; // BUG
  float h_bag_items[3]{};
  cudaMemcpyFromSymbol(h_bag_items, bag, sizeof(h_bag_items), offsetof(Bag, items));
  for (const auto &item : h_bag_items) weight += item; // BUG
  int h_rows[sizeof(rows[0]) / sizeof(rows[0][0])]{};
  cudaMemcpyFromSymbol(h_rows, rows, sizeof(h_rows), sizeof(rows[0]));
  for (auto v : h_rows) sum += 100 * v; // BUG
  return sum == 730 && weight == 4.f && device_agrees() ? 0 : 1;
}
