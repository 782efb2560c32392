// The host takes a __device__ variable's address and expects the address that a kernel sees.
#include <cuda_runtime.h>

__device__ int counter;

__global__ void same(const int *candidate, int *answer) { *answer = candidate == &counter; }

int main() {
  int *d_counter = nullptr;
  cudaGetSymbolAddress((void **)&d_counter, counter);
  int *where = d_counter; // BUG
  int *d_answer, answer = 0;
  cudaMalloc(&d_answer, sizeof(int));
  same<<<1, 1>>>(where, d_answer);
  cudaMemcpy(&answer, d_answer, sizeof(int), cudaMemcpyDeviceToHost);
  return answer == 1 ? 0 : 1;
}
