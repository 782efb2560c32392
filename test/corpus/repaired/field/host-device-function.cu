// Looks up a rate on the device and on the host with one method and compares the two.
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

__constant__ int rates[3];
__device__ int deviceAnswer;

struct Band {
  int index;
  __host__ __device__ int rate() const {
#ifdef __CUDA_ARCH__
    return rates[index]; // BUG
#else
    int h_rates = 0;
    CHECK(cudaMemcpyFromSymbol(&h_rates, rates, sizeof(h_rates),
                               index * sizeof(rates[0])));
    return h_rates; // BUG
#endif
  }
};

__global__ void lookUp(Band band) { deviceAnswer = band.rate(); }

int main() {
  const int table[3] = {4, 8, 15};
  CHECK(cudaMemcpyToSymbol(rates, table, sizeof table));
  Band band = {2};
  lookUp<<<1, 1>>>(band);
  CHECK(cudaGetLastError());
  CHECK(cudaDeviceSynchronize());
  int got = 0;
  CHECK(cudaMemcpyFromSymbol(&got, deviceAnswer, sizeof got));
  return got == 15 && band.rate() == 15 ? 0 : 1;
}
