// The first vector addition, with three global device arrays that the host fills and checks.
#include <stdio.h>
#define N 256

__device__ float a[N], b[N], c[N];

__global__ void add() { c[threadIdx.x] = a[threadIdx.x] + b[threadIdx.x]; }

int main() {
  float h_a[N]{};
  float h_b[N]{};
  for (int i = 0; i < N; i++) {
    h_a[i] = i; // BUG
    h_b[i] = 2 * i; // BUG
  }
  cudaMemcpyToSymbol(a, h_a, N * sizeof(h_a[0]));
  cudaMemcpyToSymbol(b, h_b, N * sizeof(h_b[0]));
  add<<<1, N>>>();
  cudaDeviceSynchronize();
  int errors = 0;
  float h_c[N]{};
  cudaMemcpyFromSymbol(h_c, c, N * sizeof(h_c[0]));
  for (int i = 0; i < N; i++) {
    if (h_c[i] != 3 * i) errors++; // BUG
  }
  printf("%d errors\n", errors);
  return errors == 0 ? 0 : 1;
}
