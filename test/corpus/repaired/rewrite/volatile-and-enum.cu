// Volatile, scoped enum and unnamed enum variables, whose types are awkward for a temporary.
enum class Phase : unsigned char { idle, busy, done };
__device__ volatile int signal_word = 2;
__device__ volatile float readings[2] = {0.5f, 1.5f};
__device__ Phase phase = Phase::busy;
__device__ enum { off, dim_light, bright } lamp = dim_light;

__global__ void check(int *ok) { *ok = signal_word == 7 && readings[0] == 0.5f && readings[1] == 3.f && phase == Phase::done && lamp == bright; }

static bool device_agrees() {
  int *ok = nullptr;
  if (cudaMallocManaged(&ok, sizeof *ok) != cudaSuccess) return false;
  *ok = 0;
  check<<<1, 1>>>(ok);
  return cudaDeviceSynchronize() == cudaSuccess && cudaGetLastError() == cudaSuccess && *ok == 1;
}

// readSymbol() copies a device variable to the host.
template <class T>
static T readSymbol(const volatile T &symbol) {
  T value{};
  cudaMemcpyFromSymbol((void *)&value, (const void *)&symbol, sizeof(value));
  return value;
}

// readSymbol() copies a part of a device variable to the host.
template <class S, class T>
static T readSymbol(const volatile S &symbol, const volatile T &part) {
  const size_t offset = (const char *)&part - (const char *)&symbol;
  T value{};
  cudaMemcpyFromSymbol((void *)&value, (const void *)&symbol, sizeof(value), offset);
  return value;
}

// writeSymbol() sets a device variable.
template <class T>
static T writeSymbol(volatile T &symbol, std::decay_t<T> value) {
  cudaMemcpyToSymbol((const void *)&symbol, (void *)&value, sizeof(value));
  return value;
}

// writeSymbol() sets a part of a device variable.
template <class S, class T>
static T writeSymbol(volatile S &symbol, volatile T &part, std::decay_t<T> value) {
  const size_t offset = (const char *)&part - (const char *)&symbol;
  cudaMemcpyToSymbol((const void *)&symbol, (void *)&value, sizeof(value), offset);
  return value;
}

int main() {
  int before = readSymbol(signal_word); // BUG
  writeSymbol(signal_word, before + 5); // BUG
  writeSymbol(readings, readings[1], readSymbol(readings, readings[1]) * 2); // BUG
  Phase h_phase{};
  cudaMemcpyFromSymbol(&h_phase, phase, sizeof(h_phase));
  bool was_busy = h_phase == Phase::busy; // BUG
  h_phase = Phase::done; // BUG
  cudaMemcpyToSymbol(phase, &h_phase, sizeof(h_phase));
  decltype(lamp) h_lamp{};
  cudaMemcpyFromSymbol(&h_lamp, lamp, sizeof(h_lamp));
  int was_lit = h_lamp; // BUG
  h_lamp = bright; // BUG
  cudaMemcpyToSymbol(lamp, &h_lamp, sizeof(h_lamp));
  return before == 2 && was_busy && was_lit == 1 && device_agrees() ? 0 : 1;
}
