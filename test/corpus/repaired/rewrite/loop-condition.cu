// A loop condition is read again on every pass, also after continue.
__device__ int remaining = 5;
__device__ int laps;

__global__ void consume() { remaining -= 1; }
__global__ void lap() { laps += 1; }
__global__ void check(int *ok) { *ok = remaining == 0 && laps == 3; }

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

int main() {
  int passes = 0, turns = 0;
  while (readSymbol(remaining) > 0 && passes < 50) { // BUG
    consume<<<1, 1>>>();
    cudaDeviceSynchronize();
    if (++passes % 2) continue;
  }
  do {
    lap<<<1, 1>>>();
    cudaDeviceSynchronize();
    if (++turns < 50) continue;
    break;
  } while (readSymbol(laps) < 3); // BUG
  return passes == 5 && turns == 3 && device_agrees() ? 0 : 1;
}
