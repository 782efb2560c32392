// Counts the samples above a threshold. It prints 0, and after --fix it prints 2.
#include <cstdio>
#include <cstdlib>

#define CUDA_CHECK(call)                                                       \
  do {                                                                         \
    if (cudaError_t status = (call)) {                                         \
      std::fprintf(stderr, "%s\n", cudaGetErrorString(status));                \
      std::exit(1);                                                            \
    }                                                                          \
  } while (0)

__device__ float threshold;
__device__ int above;

__global__ void count() {
  if (0.25f * threadIdx.x > threshold)
    atomicAdd(&above, 1);
}

int main() {
  threshold = 0.5;
  count<<<1, 5>>>();
  CUDA_CHECK(cudaDeviceSynchronize());
  std::printf("%d\n", above);
}
