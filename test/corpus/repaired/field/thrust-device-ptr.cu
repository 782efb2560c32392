// Fills a global array in a kernel and sums it with Thrust.
#include <thrust/device_ptr.h>
#include <thrust/reduce.h>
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

__device__ int scores[8];

__global__ void fill() { scores[threadIdx.x] = threadIdx.x + 1; }

int main() {
  fill<<<1, 8>>>();
  CHECK(cudaGetLastError());
  CHECK(cudaDeviceSynchronize());
  int *d_scores = nullptr;
  CHECK(cudaGetSymbolAddress((void **)&d_scores, scores));
  thrust::device_ptr<int> first = thrust::device_pointer_cast(d_scores); // BUG
  try {
    return thrust::reduce(first, first + 8) == 36 ? 0 : 1;
  } catch (const std::exception &error) {
    std::fprintf(stderr, "%s\n", error.what());
    return 2;
  }
}
