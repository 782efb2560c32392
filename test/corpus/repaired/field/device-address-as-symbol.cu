// Uploads one addend to a global and another to a buffer and adds them in a kernel.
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

__device__ int left;
__device__ int sum;

__global__ void add(const int *right) { sum = left + *right; }

int main() {
  const int a = 30, b = 4;
  void *leftAddress = nullptr;
  CHECK(cudaGetSymbolAddress(&leftAddress, left));
  int *right = nullptr;
  CHECK(cudaMalloc(&right, sizeof(int)));
  CHECK(cudaMemcpy(leftAddress, &a, sizeof a, cudaMemcpyHostToDevice)); // BUG
  CHECK(cudaMemcpy(right, &b, sizeof b, cudaMemcpyHostToDevice)); // BUG
  add<<<1, 1>>>(right);
  CHECK(cudaGetLastError());
  CHECK(cudaDeviceSynchronize());
  int got = 0;
  CHECK(cudaMemcpyFromSymbol(&got, sum, sizeof got));
  CHECK(cudaFree(right));
  return got == 34 ? 0 : 1;
}
