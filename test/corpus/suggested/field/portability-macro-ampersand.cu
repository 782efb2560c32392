// Sets a grid width through portability macros and squares it in a kernel.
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

#define GPU_SYMBOL(name) (&(name))
#define gpuCopyToSymbol cudaMemcpyToSymbol

__constant__ int width;
__device__ int area;

__global__ void square() { area = width * width; }

int main() {
  int wanted = 11;
  CHECK(gpuCopyToSymbol(width, &wanted, sizeof wanted)); // BUG
  square<<<1, 1>>>();
  CHECK(cudaGetLastError());
  CHECK(cudaDeviceSynchronize());
  int got = 0;
  CHECK(cudaMemcpyFromSymbol(&got, area, sizeof got));
  return got == 121 ? 0 : 1;
}
