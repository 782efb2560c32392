// Updates one entry of a constant parameter block on a stream and reads it in a kernel.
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

struct Knobs {
  int mode;
  int levels[4];
};
__constant__ Knobs knobs;
__device__ int seen;

__global__ void readLevel(int i) { seen = knobs.levels[i]; }

int main() {
  cudaStream_t stream;
  CHECK(cudaStreamCreate(&stream));
  const int wanted = 19;
  const size_t at = (const char *)&knobs.levels[2] - (const char *)&knobs;
  CHECK(cudaMemcpyToSymbolAsync(knobs, &wanted, sizeof wanted, at, cudaMemcpyHostToDevice, stream)); // BUG
  readLevel<<<1, 1, 0, stream>>>(2);
  CHECK(cudaGetLastError());
  CHECK(cudaDeviceSynchronize());
  int got = 0;
  CHECK(cudaMemcpyFromSymbol(&got, seen, sizeof got));
  CHECK(cudaStreamDestroy(stream));
  return got == 19 ? 0 : 1;
}
