// The copy direction is passed where the offset belongs; the call succeeds and writes one byte off.
#include <cuda_runtime.h>

__constant__ int weights[8];

__global__ void first(int *out) { *out = weights[0]; }

int main() {
  int values[4] = {11, 12, 13, 14}, seen = 0, *d_seen;
  cudaMemcpyToSymbol(weights, values, sizeof values, 0, cudaMemcpyHostToDevice); // BUG
  cudaMalloc(&d_seen, sizeof(int));
  first<<<1, 1>>>(d_seen);
  cudaMemcpy(&seen, d_seen, sizeof(int), cudaMemcpyDeviceToHost);
  return seen == 11 ? 0 : 1;
}
