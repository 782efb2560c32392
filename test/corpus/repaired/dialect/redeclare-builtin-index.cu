// nvcc lets a header redeclare threadIdx/blockDim; clang gives them other types.
#ifndef __CUDA_ARCH__
extern const uint3 threadIdx;
extern const dim3 blockDim;
#endif
__device__ int level;

int main() {
  const int h_level = 1;
  cudaMemcpyToSymbol(level, &h_level, sizeof(h_level)); // BUG
  return 0;
}
