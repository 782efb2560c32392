// nvcc pulls in <time.h> implicitly; clang does not.

__device__ int level;

int main() {
  const int h_level = (int)time(0);
  cudaMemcpyToSymbol(level, &h_level, sizeof(h_level)); // BUG
  return 0;
}
