// nvcc accepts blanks inside the brackets of a launch.
__global__ void nothing() {}
__device__ int level;

int main() {
  nothing << <1, 1 >> > ();
  const int h_level = 1;
  cudaMemcpyToSymbol(level, &h_level, sizeof(h_level)); // BUG
  return 0;
}
