// nvcc merges the __host__ and __device__ of a function's declarations.
struct Grid {
  __device__ int size();
};
int Grid::size() { return 1; }

__host__ __device__ int twice(int v);
int twice(int v) { return 2 * v; }

__device__ int level;

int main() {
  level = twice(1); // BUG
  return 0;
}
