// A learner scans a number straight into a device variable.
#include <stdio.h>

__device__ int n;

__global__ void twice(int *out) { *out = 2 * n; }

int main() {
  const char *input = "21";
  int h_n = 0;
  sscanf(input, "%d", &h_n); // BUG
  cudaMemcpyToSymbol(n, &h_n, sizeof(h_n));

  int *d_out, out = 0;
  cudaMalloc(&d_out, sizeof(int));
  twice<<<1, 1>>>(d_out);
  cudaMemcpy(&out, d_out, sizeof(int), cudaMemcpyDeviceToHost);
  printf("%d\n", out);
  return out == 42 ? 0 : 1;
}
