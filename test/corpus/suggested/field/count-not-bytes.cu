// Uploads eight coefficients and sums them in a kernel.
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

constexpr int kCount = 8;
__constant__ float coefficients[kCount];
__device__ float sum;

__global__ void addUp() {
  for (int i = 0; i < kCount; ++i) sum += coefficients[i];
}

int main() {
  const float values[kCount] = {1, 2, 3, 4, 5, 6, 7, 8};
  CHECK(cudaMemcpyToSymbol(coefficients, values,
                           kCount * sizeof(coefficients[0]))); // BUG
  addUp<<<1, 1>>>();
  CHECK(cudaGetLastError());
  CHECK(cudaDeviceSynchronize());
  float got = 0;
  CHECK(cudaMemcpyFromSymbol(&got, sum, sizeof got));
  return got == 36 ? 0 : 1;
}
