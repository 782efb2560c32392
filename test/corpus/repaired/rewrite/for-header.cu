// A device variable is the counter of a host for loop and appears in if and switch headers.
__device__ int cursor = 99;
__device__ int visited;

__global__ void visit() { visited += cursor; }
__global__ void check(int *ok) { *ok = cursor == 8 && visited == 12; }

static bool device_agrees() {
  int *ok = nullptr;
  if (cudaMallocManaged(&ok, sizeof *ok) != cudaSuccess) return false;
  *ok = 0;
  check<<<1, 1>>>(ok);
  return cudaDeviceSynchronize() == cudaSuccess && cudaGetLastError() == cudaSuccess && *ok == 1;
}

// readSymbol() copies a device variable to the host.
template <class T>
static T readSymbol(const T &symbol) {
  T value{};
  cudaMemcpyFromSymbol((void *)&value, (const void *)&symbol, sizeof(value));
  return value;
}

// writeSymbol() sets a device variable.
template <class T>
static T writeSymbol(T &symbol, std::decay_t<T> value) {
  cudaMemcpyToSymbol((const void *)&symbol, (void *)&value, sizeof(value));
  return value;
}

int main() {
  int passes = 0, score = 0;
  const int h_cursor = 0;
  cudaMemcpyToSymbol(cursor, &h_cursor, sizeof(h_cursor));
  for (; readSymbol(cursor) < 8; writeSymbol(cursor, readSymbol(cursor) + 2)) { // BUG
    visit<<<1, 1>>>();
    cudaDeviceSynchronize();
    if (++passes > 50) break;
  }
  int h_visited = 0;
  cudaMemcpyFromSymbol(&h_visited, visited, sizeof(h_visited));
  for (int i = h_visited, j = 0; j < 2; ++j) score += i; // BUG
  if (int v = h_visited; v == 12) score += 100; // BUG
  switch (h_visited) { // BUG
    case 12: score += 1000;
  }
  return passes == 4 && score == 1124 && device_agrees() ? 0 : 1;
}
