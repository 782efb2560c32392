// nvcc accepts braced lists for the dimensions of a launch.
__global__ void nothing() {}
__device__ unsigned rows;

#define SQUARE(kernel) kernel<<<1, {2, 2}>>>()
struct Runner {
  void run() { SQUARE(nothing); }
};

int main() {
  Runner().run();
  nothing<<<{2, 2}, {4, 1, 1}>>>();
  const unsigned int h_rows = 2;
  cudaMemcpyToSymbol(rows, &h_rows, sizeof(h_rows)); // BUG
  return 0;
}
