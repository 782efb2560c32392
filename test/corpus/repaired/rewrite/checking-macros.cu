// Misuses sit in arguments of an error-checking macro, of assert and of a macro that also takes their type.
#include <cassert>
#include <cstdio>

#define CUDA_CHECK(call) do { cudaError_t e = (call); if (e != cudaSuccess) { std::puts(#call); return 1; } } while (0)
#define EXPECT(a, b) do { decltype(+(a)) got = (a); if (got != (b)) return 1; } while (0)

__device__ int seed = 3;
__device__ int result[2] = {8, 9};

__global__ void check(int *ok) { *ok = seed == 21 && result[1] == 9; }

static bool device_agrees() {
  int *ok = nullptr;
  if (cudaMallocManaged(&ok, sizeof *ok) != cudaSuccess) return false;
  *ok = 0;
  check<<<1, 1>>>(ok);
  return cudaDeviceSynchronize() == cudaSuccess && cudaGetLastError() == cudaSuccess && *ok == 1;
}

int main() {
  int fresh = 21, back[2] = {};
  CUDA_CHECK(cudaMemcpyToSymbol(seed, &fresh, sizeof fresh)); // BUG
  CUDA_CHECK(cudaMemcpyFromSymbol(back, result, sizeof back)); // BUG
  int h_seed = 0;
  CUDA_CHECK(cudaMemcpyFromSymbol(&h_seed, seed, sizeof(h_seed)));
  assert(h_seed == 21); // BUG
  int h_result = 0;
  CUDA_CHECK(cudaMemcpyFromSymbol(&h_result, result, sizeof(h_result)));
  EXPECT(h_result, 8); // BUG
  return back[1] == 9 && device_agrees() ? 0 : 1;
}
