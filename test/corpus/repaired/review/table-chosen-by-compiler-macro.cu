// The table's memory space depends on the compiler, where it should depend on the pass.
#ifdef __NVCC__
#define TABLE __constant__
#else
#define TABLE const
#endif

#ifdef __CUDA_ARCH__
TABLE
#endif
static float tails[4] = {0.5f, 0.25f, 0.125f, 0.0625f};

template <class Real> __host__ __device__ Real tail(int k) {
  if (k < 4) return tails[k]; // BUG
  return Real(1) / (8 * k);
}

__global__ void sample(float *out) { *out = tail<float>(1); }

int main() {
  float *out, host = 0;
  cudaMalloc(&out, sizeof host);
  sample<<<1, 1>>>(out);
  cudaMemcpy(&host, out, sizeof host, cudaMemcpyDeviceToHost);
  return host == 0.25f && tail<float>(1) == host ? 0 : 1;
}
