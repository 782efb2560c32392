// nvcc merges the __host__ and __device__ of a function's declarations.
struct Grid {
  __device__ int size();
};
int Grid::size() { return 1; }

__host__ __device__ int twice(int v);
int twice(int v) { return 2 * v; }

__device__ int level;

int main() {
  const int h_level = twice(1);
  cudaMemcpyToSymbol(level, &h_level, sizeof(h_level)); // BUG
  return 0;
}
