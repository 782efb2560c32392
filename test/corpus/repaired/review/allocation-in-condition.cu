// The commonest way to test an allocation, twice over.
#include <cstdio>
__device__ float *d_in;
__device__ float *d_out;
__global__ void run() { d_in[0] = 2; d_out[0] = 3 * d_in[0]; }

// readSymbol() copies a device variable to the host.
template <class T>
static T readSymbol(const T &symbol) {
  T value{};
  cudaMemcpyFromSymbol((void *)&value, (const void *)&symbol, sizeof(value));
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
  if (allocateSymbol(d_in, sizeof(float)) != cudaSuccess || // BUG
      allocateSymbol(d_out, sizeof(float)) != cudaSuccess) { // BUG
    std::puts("out of memory");
    return 2;
  }
  run<<<1, 1>>>();
  float h = 0;
  cudaMemcpy(&h, readSymbol(d_out), sizeof h, cudaMemcpyDeviceToHost); // BUG
  return h == 6 ? 0 : 1;
}
