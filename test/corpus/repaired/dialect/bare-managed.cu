// Bare __managed__ is a host variable to clang: an error in the device pass (the default for the tools).
__managed__ int total;
__global__ void add() { total += 1; }
__device__ int level;

int main() {
  const int h_level = 1;
  cudaMemcpyToSymbol(level, &h_level, sizeof(h_level)); // BUG
  return 0;
}
