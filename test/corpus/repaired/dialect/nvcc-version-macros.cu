// __CUDACC_VER_MAJOR__ and __CUDACC_VER_MINOR__ are predefined only by nvcc.

__device__ int level;

int main() {
  const int h_level = __CUDACC_VER_MAJOR__ * 100 + __CUDACC_VER_MINOR__;
  cudaMemcpyToSymbol(level, &h_level, sizeof(h_level)); // BUG
  return 0;
}
