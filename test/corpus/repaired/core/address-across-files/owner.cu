// One file owns a static __device__ variable and hands its address, looked up by string, to another.
#include <cuda_runtime.h>

static __device__ int level;

int *publish(int value) {
  int *address = nullptr;
  cudaMemcpyToSymbol(level, &value, sizeof(int));
  cudaGetSymbolAddress((void **)&address, level); // BUG
  return address;
}

int current() {
  int value = 0;
  cudaMemcpyFromSymbol(&value, level, sizeof(int));
  return value;
}
