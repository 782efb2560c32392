// Reads in initialiser lists, default arguments and a static local stay where they are.
__device__ int size = 3;

__global__ void grow() { size *= 2; }
__global__ void check(int *ok) { *ok = size == 6; }

static bool device_agrees() {
  int *d_ok = nullptr, ok = 0;
  if (cudaMalloc(&d_ok, sizeof ok) != cudaSuccess) return false;
  check<<<1, 1>>>(d_ok);
  return cudaMemcpy(&ok, d_ok, sizeof ok, cudaMemcpyDeviceToHost) == cudaSuccess && ok == 1;
}

// readSymbol() copies a device variable to the host.
template <class T>
static T readSymbol(const T &symbol) {
  T value{};
  cudaMemcpyFromSymbol((void *)&value, (const void *)&symbol, sizeof(value));
  return value;
}

struct Buffer {
  int rows;
  int columns = readSymbol(size); // BUG
  Buffer() : rows(readSymbol(size) + 1) {} // BUG
};

static int scaled(int by = readSymbol(size)) { return 10 * by; } // BUG

static int first_size() {
  int h_size = 0;
  cudaMemcpyFromSymbol(&h_size, size, sizeof(h_size));
  static const int first = h_size; // BUG
  return first;
}

int main() {
  const int before = first_size() + scaled();
  grow<<<1, 1>>>();
  const Buffer buffer;
  const bool host_ok = before == 33 && first_size() == 3 && scaled() == 60;
  return host_ok && buffer.rows == 7 && buffer.columns == 6 && device_agrees() ? 0 : 1;
}
