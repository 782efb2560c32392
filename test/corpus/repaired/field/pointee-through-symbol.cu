// Fills a buffer through a global device pointer and copies the buffer to the host.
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

__device__ int *output;

__global__ void fill() { output[threadIdx.x] = 3 * threadIdx.x; }

int main() {
  int got[8] = {};
  int *buffer = nullptr;
  CHECK(cudaMalloc(&buffer, sizeof got));
  CHECK(cudaMemcpyToSymbol(output, &buffer, sizeof buffer));
  fill<<<1, 8>>>();
  CHECK(cudaGetLastError());
  CHECK(cudaDeviceSynchronize());
  int *d_output = nullptr;
  CHECK(cudaMemcpyFromSymbol(&d_output, output, sizeof(d_output)));
  CHECK(cudaMemcpy(got, d_output, 8 * sizeof(int), cudaMemcpyDeviceToHost)); // BUG
  CHECK(cudaFree(buffer));
  return got[7] == 21 ? 0 : 1;
}
