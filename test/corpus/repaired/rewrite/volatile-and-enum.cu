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

int main() {
  int h_signal_word = 0;
  cudaMemcpyFromSymbol(&h_signal_word, signal_word, sizeof(h_signal_word));
  int before = h_signal_word; // BUG
  const int h_signal_word2 = before + 5;
  cudaMemcpyToSymbol(signal_word, &h_signal_word2, sizeof(h_signal_word2)); // BUG
  float h_readings = 0;
  cudaMemcpyFromSymbol(&h_readings, readings, sizeof(h_readings), sizeof(readings[0]));
  const float h_readings2 = h_readings * 2;
  cudaMemcpyToSymbol(readings, &h_readings2, sizeof(h_readings2), sizeof(readings[0])); // BUG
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
