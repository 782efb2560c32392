// Uploads three lanes of marks and their lengths one lane at a time and reads the last mark in a kernel.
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

__constant__ int lanes[3][2];
__constant__ int laneLength[3];
__device__ int lastMark;

__global__ void readLast() { lastMark = laneLength[2] > 0 ? lanes[2][laneLength[2] - 1] : -1; }

int main() {
  for (int i = 0; i < 3; ++i) {
    const int row[2] = {10 * i, 10 * i + 1};
    const int length = 2;
    CHECK(cudaMemcpyToSymbol(lanes, row, sizeof row, i * sizeof(lanes[0]))); // BUG
    CHECK(cudaMemcpyToSymbol(laneLength, &length, sizeof length, i * sizeof(laneLength[0]))); // BUG
  }
  readLast<<<1, 1>>>();
  CHECK(cudaGetLastError());
  CHECK(cudaDeviceSynchronize());
  int got = 0;
  CHECK(cudaMemcpyFromSymbol(&got, lastMark, sizeof got));
  return got == 21 ? 0 : 1;
}
