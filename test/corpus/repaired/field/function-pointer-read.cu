// Hands a device function to a kernel through a function pointer.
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

using Unary = int (*)(int);

__device__ int cube(int x) { return x * x * x; }
__device__ Unary cubeEntry = cube;
__device__ int answer;

__global__ void invoke(Unary f, int x) { answer = f(x); }

int main() {
  Unary h_cubeEntry = nullptr;
  CHECK(cudaMemcpyFromSymbol(&h_cubeEntry, cubeEntry, sizeof(h_cubeEntry)));
  Unary chosen = h_cubeEntry; // BUG
  invoke<<<1, 1>>>(chosen, 3);
  CHECK(cudaGetLastError());
  CHECK(cudaDeviceSynchronize());
  int got = 0;
  CHECK(cudaMemcpyFromSymbol(&got, answer, sizeof got));
  return got == 27 ? 0 : 1;
}
