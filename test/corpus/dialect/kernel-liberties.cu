// Things that nvcc allows inside a kernel, or at most warns of.
struct Cell {
  int value = 0;
};

__global__ void fill(int *out) {
  __shared__ Cell cells[4];
  __device__ __shared__ int total;
#pragma unroll
  int i = 0;
  for (; i < 4; ++i) total += cells[i].value;
#pragma unroll -1
  while (i--) total += i;
  __stcg(out, total);
}
__device__ int level;

int main() {
  level = 1; // BUG
  return 0;
}
