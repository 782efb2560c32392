// Symbols are named by strings, which the runtime stopped accepting in CUDA 5.
#include <cuda_runtime.h>

__device__ int input;
__device__ int output;

__global__ void relay() { output = input; }

int main() {
  int sent = 100, received = 0;
  cudaMemcpyToSymbol(input, &sent, sizeof(int)); // BUG
  relay<<<1, 1>>>();
  cudaMemcpyFromSymbol(&received, output, sizeof(int)); // BUG
  return received == 100 ? 0 : 1;
}
