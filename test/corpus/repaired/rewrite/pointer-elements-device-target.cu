// Elements are reached through a device pointer variable that points at device-only memory.
__device__ double *samples;

__global__ void attach(double *storage) { samples = storage; samples[1] = 1.5; }
__global__ void check(int *ok) { *ok = samples[1] == 1.5 && samples[3] == 4.0; }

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

// readDevice() copies an object in device memory to the host.
template <class T>
static T readDevice(const T &object) {
  T value{};
  cudaMemcpy((void *)&value, (void *)&object, sizeof(value), cudaMemcpyDefault);
  return value;
}

// writeDevice() sets an object in device memory.
template <class T>
static T writeDevice(T &object, std::decay_t<T> value) {
  cudaMemcpy((void *)&object, (void *)&value, sizeof(value), cudaMemcpyDefault);
  return value;
}

int main() {
  double *storage = nullptr;
  if (cudaMalloc(&storage, 4 * sizeof(double)) != cudaSuccess) return 1;
  attach<<<1, 1>>>(storage);
  cudaDeviceSynchronize();
  if (readSymbol(samples) == nullptr) return 1; // BUG
  writeDevice(readSymbol(samples)[3], 4); // BUG
  double seen = readDevice(readSymbol(samples)[1]); // BUG
  return seen == 1.5 && device_agrees() ? 0 : 1;
}
