// Uploads a balance, adds interest in a kernel and copies the result back.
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

__device__ int balance[1];

__global__ void addInterest() { balance[0] += balance[0] / 10; }

int main() {
  int value[1] = {200};
  CHECK(cudaMemcpyToSymbol(balance, value, sizeof value, 0, cudaMemcpyHostToDevice)); // BUG
  addInterest<<<1, 1>>>();
  CHECK(cudaGetLastError());
  CHECK(cudaDeviceSynchronize());
  CHECK(cudaMemcpyFromSymbol(value, balance, sizeof value)); // BUG
  return value[0] == 220 ? 0 : 1;
}
