// CUDA 13 moved Thrust under include/cccl; nvcc adds that directory and clang 22 does not.
#include <thrust/pair.h>
__device__ int level;

int main() {
  const int h_level = 1;
  cudaMemcpyToSymbol(level, &h_level, sizeof(h_level)); // BUG
  return 0;
}
