// A device pointer variable is allocated, filled and freed; copies mean its target, not its own bytes.
__device__ int *buffer;
__device__ float *scratch;

__global__ void add_one() { if (buffer) for (int i = 0; i < 4; ++i) buffer[i] += 1; }
__global__ void check(int *ok) { *ok = buffer && scratch && buffer[0] == 2 && buffer[3] == 5 && scratch[1] == 0.f; }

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

// allocateSymbol() points a device variable at new device memory.
template <class T>
static auto allocateSymbol(T &symbol, size_t size) {
  T value = nullptr;
  const auto status = cudaMalloc((void **)&value, size);
  cudaMemcpyToSymbol((const void *)&symbol, (void *)&value, sizeof(value));
  return status;
}

int main() {
  int in[4] = {1, 2, 3, 4}, out[2] = {};
  if (allocateSymbol(buffer, sizeof in) != cudaSuccess) return 1; // BUG
  float *h_scratch = nullptr;
  cudaMalloc((void **)&h_scratch, 2 * sizeof(float)); // BUG
  cudaMemcpyToSymbol(scratch, &h_scratch, sizeof(h_scratch));
  cudaMemcpy(readSymbol(buffer), in, sizeof in, cudaMemcpyHostToDevice); // BUG
  cudaMemset(readSymbol(scratch), 0, 2 * sizeof(float)); // BUG
  add_one<<<1, 1>>>();
  cudaDeviceSynchronize();
  cudaMemcpy(out, readSymbol(buffer) + 2, sizeof out, cudaMemcpyDeviceToHost); // BUG
  bool agreed = device_agrees();
  if (cudaFree(readSymbol(buffer)) != cudaSuccess) return 1; // BUG
  writeSymbol(buffer, nullptr); // BUG
  return agreed && out[0] == 4 && out[1] == 5 ? 0 : 1;
}
