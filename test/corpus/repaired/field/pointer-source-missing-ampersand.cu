// Points a global device pointer at a fresh buffer and writes through it in a kernel.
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

__device__ int *mailbox;

__global__ void post() { mailbox[0] = 77; }

int main() {
  int *buffer = nullptr;
  CHECK(cudaMalloc(&buffer, 4 * sizeof(int)));
  CHECK(cudaMemset(buffer, 0, 4 * sizeof(int)));
  CHECK(cudaMemcpyToSymbol(mailbox, &buffer, sizeof(int *))); // BUG
  post<<<1, 1>>>();
  CHECK(cudaGetLastError());
  CHECK(cudaDeviceSynchronize());
  int got = 0;
  CHECK(cudaMemcpy(&got, buffer, sizeof got, cudaMemcpyDeviceToHost));
  CHECK(cudaFree(buffer));
  return got == 77 ? 0 : 1;
}
