// A learner resets a counter, lets threads count, adds one on the host, and prints it.
#include <stdio.h>

__device__ int counter = 100;

__global__ void count() { atomicAdd(&counter, 1); }

int main() {
  const int h_counter = 0;
  cudaMemcpyToSymbol(counter, &h_counter, sizeof(h_counter)); // BUG
  count<<<2, 16>>>();
  cudaDeviceSynchronize();
  int h_counter2 = 0;
  cudaMemcpyFromSymbol(&h_counter2, counter, sizeof(h_counter2));
  h_counter2++; // BUG
  cudaMemcpyToSymbol(counter, &h_counter2, sizeof(h_counter2));
  int total = h_counter2; // BUG
  printf("counter = %d\n", total);
  return total == 33 ? 0 : 1;
}
