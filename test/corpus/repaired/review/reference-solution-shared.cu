// A CPU reference calls the same __host__ __device__ stencil as the kernel.
__constant__ float c_stencil[3];
__device__ float d_out;

__host__ __device__ inline float apply(const float *u) {
  float sum = 0;
#ifdef __CUDA_ARCH__
#pragma unroll
  for (int k = 0; k < 3; ++k) sum += c_stencil[k] * u[k]; // BUG
  return sum > c_stencil[0] ? sum : c_stencil[0]; // BUG
#else
  float h_stencil[3]{};
  cudaMemcpyFromSymbol(h_stencil, c_stencil, sizeof(h_stencil));
#pragma unroll
  for (int k = 0; k < 3; ++k) sum += h_stencil[k] * u[k]; // BUG
  return sum > h_stencil[0] ? sum : h_stencil[0]; // BUG
#endif
}
__global__ void kernel(float a, float b, float c) { const float u[3] = {a, b, c}; d_out = apply(u); }

int main() {
  const float stencil[3] = {1, -2, 1}, u[3] = {1, 4, 16};
  cudaMemcpyToSymbol(c_stencil, stencil, sizeof stencil);
  kernel<<<1, 1>>>(1, 4, 16);
  float gpu = 0;
  cudaMemcpyFromSymbol(&gpu, d_out, sizeof gpu);
  return gpu == 9 && apply(u) == gpu ? 0 : 1;
}
