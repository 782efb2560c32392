// Host lambdas touch the variable when called, while an init-capture reads it when created.
__device__ int dial = 1;

__global__ void turn() { dial += 10; }
__global__ void check(int *ok) { *ok = dial == 40; }

static bool device_agrees() {
  int *ok = nullptr;
  if (cudaMallocManaged(&ok, sizeof *ok) != cudaSuccess) return false;
  *ok = 0;
  check<<<1, 1>>>(ok);
  return cudaDeviceSynchronize() == cudaSuccess && cudaGetLastError() == cudaSuccess && *ok == 1;
}

static auto at_file_scope = [] {
  int h_dial = 0;
  cudaMemcpyFromSymbol(&h_dial, dial, sizeof(h_dial));
  return h_dial;
}; // BUG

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
  auto now = [] { return readSymbol(dial); }; // BUG
  auto then = [saved = readSymbol(dial)] { return saved; }; // BUG
  auto set = [](auto v) { writeSymbol(dial, v); }; // BUG
  int (*plain)() = [] { return readSymbol(dial) + 1; }; // BUG
  turn<<<1, 1>>>();
  cudaDeviceSynchronize();
  bool host_ok = now() == 11 && then() == 1 && plain() == 12 && at_file_scope() == 11;
  set(30);
  set(40.5);
  return host_ok && device_agrees() ? 0 : 1;
}
