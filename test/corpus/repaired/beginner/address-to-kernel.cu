// A learner gives a kernel the address of a device variable.
#include <stdio.h>

__device__ int result;

__global__ void add(int a, int b, int *c) { *c = a + b; }

int main() {
  int *d_result = nullptr;
  cudaGetSymbolAddress((void **)&d_result, result);
  add<<<1, 1>>>(2, 7, d_result); // BUG

  int answer = 0;
  cudaMemcpyFromSymbol(&answer, result, sizeof(int));
  printf("2 + 7 = %d\n", answer);
  return answer == 9 ? 0 : 1;
}
