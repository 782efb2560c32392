// A host-device function reads the variable and is called from a kernel and, indirectly, from the host.
#ifdef __CUDA_ARCH__
__constant__
#endif
static double knots[2] = {10.0, 30.0};

__host__ __device__ double blend(double t) {
  return knots[0] + t * (knots[1] - knots[0]); // BUG
}
__host__ __device__ double midpoint() { return blend(0.5); }

__global__ void check(int *ok) { *ok = midpoint() == 20.0; }

static bool device_agrees() {
  int *ok = nullptr;
  if (cudaMallocManaged(&ok, sizeof *ok) != cudaSuccess) return false;
  *ok = 0;
  check<<<1, 1>>>(ok);
  return cudaDeviceSynchronize() == cudaSuccess && cudaGetLastError() == cudaSuccess && *ok == 1;
}

int main() {
  return midpoint() == 20.0 && device_agrees() ? 0 : 1;
}
