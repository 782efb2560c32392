// nvcc accepts blanks inside the brackets of a launch.
__global__ void nothing() {}
__device__ int level;

int main() {
  nothing << <1, 1 >> > ();
  level = 1; // BUG
  return 0;
}
