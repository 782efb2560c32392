// A device array's name goes to another file's launcher, which passes it to a kernel.
#include "blas.h"
__device__ float activations[4] = {1, 2, 3, 4};

int main() {
  float *d_activations = nullptr;
  cudaGetSymbolAddress((void **)&d_activations, activations);
  scale_gpu(d_activations, 4, 10.f); // BUG
  float got[4] = {};
  cudaMemcpyFromSymbol(got, activations, sizeof got);
  return got[3] == 40.f ? 0 : 1;
}
