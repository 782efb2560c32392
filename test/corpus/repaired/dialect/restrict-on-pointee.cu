// nvcc tolerates __restrict__ before the star when the pointee is a typedef name; clang rejects it.
__global__ void fill(float2 __restrict__ *dst) { dst->x = 0; }
__device__ int level;

int main() {
  const int h_level = 1;
  cudaMemcpyToSymbol(level, &h_level, sizeof(h_level)); // BUG
  return 0;
}
