// A learner prints the sum that a kernel made, and then tests it.
#include <stdio.h>

__device__ int sum;

__global__ void addUp() { atomicAdd(&sum, threadIdx.x); }

int main() {
  addUp<<<1, 10>>>();
  cudaDeviceSynchronize();
  int h_sum = 0;
  cudaMemcpyFromSymbol(&h_sum, sum, sizeof(h_sum));
  printf("sum = %d\n", h_sum); // BUG
  if (h_sum != 45) { // BUG
    printf("wrong\n");
    return 1;
  }
  return 0;
}
