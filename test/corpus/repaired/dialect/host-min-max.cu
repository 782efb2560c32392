// nvcc offers global min/max to host code; clang has only __device__ versions.

__device__ int level;

int main() {
  int wanted = 300;
  const int h_level = min(wanted, 256);
  cudaMemcpyToSymbol(level, &h_level, sizeof(h_level)); // BUG
  return 0;
}
