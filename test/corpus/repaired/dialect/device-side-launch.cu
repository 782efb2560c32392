// Kernel launch from a kernel; needs nvcc -rdc=true, and clang needs -fgpu-rdc.
// nvcc: -rdc=true
__global__ void child() {}
__global__ void parent() { child<<<1, 1>>>(); }
__device__ int level;

int main() {
  const int h_level = 1;
  cudaMemcpyToSymbol(level, &h_level, sizeof(h_level)); // BUG
  return 0;
}
