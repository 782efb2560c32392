// The host sets one element of a __device__ array, then prints what a kernel made of it.
#include <cuda_runtime.h>
#include <sstream>

__device__ int slot[1];

__global__ void bump() { slot[0] += 1; }

// readSymbol() copies a part of a device variable to the host.
template <class S, class T>
static T readSymbol(const S &symbol, const T &part) {
  const size_t offset = (const char *)&part - (const char *)&symbol;
  T value{};
  cudaMemcpyFromSymbol((void *)&value, (const void *)&symbol, sizeof(value), offset);
  return value;
}

// writeSymbol() sets a part of a device variable.
template <class S, class T>
static T writeSymbol(S &symbol, T &part, std::decay_t<T> value) {
  const size_t offset = (const char *)&part - (const char *)&symbol;
  cudaMemcpyToSymbol((const void *)&symbol, (void *)&value, sizeof(value), offset);
  return value;
}

int main() {
  writeSymbol(slot, slot[0], 4); // BUG
  bump<<<1, 1>>>();
  if (cudaDeviceSynchronize() != cudaSuccess) return 2;
  std::ostringstream out;
  out << "slot " << readSymbol(slot, slot[0]); // BUG
  return out.str() == "slot 5" ? 0 : 1;
}
