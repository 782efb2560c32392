// Squares a table of inputs in a kernel and compares the results with the table's expected values.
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

struct Example {
  int input;
  int expected;
};
__device__ Example examples[3] = {{2, 4}, {5, 25}, {9, 81}};
__device__ int results[3];

__global__ void runExamples() {
  int x = examples[threadIdx.x].input;
  results[threadIdx.x] = x * x;
}

int main() {
  runExamples<<<1, 3>>>();
  CHECK(cudaGetLastError());
  CHECK(cudaDeviceSynchronize());
  int got[3] = {};
  CHECK(cudaMemcpyFromSymbol(got, results, sizeof got));
  Example h_examples[3]{};
  CHECK(cudaMemcpyFromSymbol(h_examples, examples, sizeof(h_examples)));
  for (int i = 0; i < 3; ++i) {
    if (got[i] != h_examples[i].expected) return 1; // BUG
  }
  return 0;
}
