// A conditional or comma expression selects which object is read or assigned.
__device__ int left = 1;
__device__ int right = 2;

__global__ void check(int *ok) { *ok = left == 11 && right == 20; }

static bool device_agrees() {
  int *ok = nullptr;
  if (cudaMallocManaged(&ok, sizeof *ok) != cudaSuccess) return false;
  *ok = 0;
  check<<<1, 1>>>(ok);
  return cudaDeviceSynchronize() == cudaSuccess && cudaGetLastError() == cudaSuccess && *ok == 1;
}

int main(int argc, char **) {
  bool yes = argc > 0;
  int local = 3, steps = 0;
  int h_left = 0;
  cudaMemcpyFromSymbol(&h_left, left, sizeof(h_left));
  int h_right = 0;
  cudaMemcpyFromSymbol(&h_right, right, sizeof(h_right));
  int a = yes ? h_left : h_right; // BUG
  int b = !yes ? h_left : local; // BUG
  (!yes ? h_left : h_right) = 20; // BUG
  cudaMemcpyToSymbol(right, &h_right, sizeof(h_right));
  (yes ? local : h_left) = 30; // BUG
  (++steps, h_left) += 10; // BUG
  cudaMemcpyToSymbol(left, &h_left, sizeof(h_left));
  return a == 1 && b == 3 && local == 30 && steps == 1 && device_agrees() ? 0 : 1;
}
