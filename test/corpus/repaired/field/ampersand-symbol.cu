// Sets a gain in constant memory and applies it in a kernel.
#include <cstdio>
#include <cstdlib>
#include <cuda_runtime.h>

#define CHECK(call)                                                               \
  do {                                                                            \
    cudaError_t status = (call);                                                  \
    if (status != cudaSuccess) {                                                  \
      std::fprintf(stderr, "line %d: %s\n", __LINE__, cudaGetErrorName(status));  \
      std::exit(2);                                                               \
    }                                                                             \
  } while (0)

__constant__ int gain;
__device__ int amplified;

__global__ void amplify(int x) { amplified = gain * x; }

int main() {
  int wanted = 5;
  CHECK(cudaMemcpyToSymbol(gain, &wanted, sizeof wanted)); // BUG
  amplify<<<1, 1>>>(4);
  CHECK(cudaGetLastError());
  CHECK(cudaDeviceSynchronize());
  int got = 0;
  CHECK(cudaMemcpyFromSymbol(&got, amplified, sizeof got)); // BUG
  return got == 20 ? 0 : 1;
}
