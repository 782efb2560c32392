// nvcc finds g++'s <omp.h>; clang does not unless libomp-dev is installed.
#include <omp.h>
__device__ int level;

int main() {
  const int h_level = 1;
  cudaMemcpyToSymbol(level, &h_level, sizeof(h_level)); // BUG
  return 0;
}
