// A helper returns pointer and length as a pair.
#include <utility>
__device__ int d_keys[8];
__global__ void fill(int *p) { p[threadIdx.x] = threadIdx.x; }

static std::pair<int *, int> keys() {
  int (*d_keys_ptr)[8] = nullptr;
  cudaGetSymbolAddress((void **)&d_keys_ptr, d_keys);
  return {(*d_keys_ptr), 8}; // BUG
}

int main() {
  const auto [data, n] = keys();
  fill<<<1, n>>>(data);
  int h[8] = {};
  cudaMemcpyFromSymbol(h, d_keys, sizeof h);
  return h[7] == 7 ? 0 : 1;
}
