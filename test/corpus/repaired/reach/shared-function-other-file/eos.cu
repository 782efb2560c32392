// The equation of state is for both sides, but only main.cu calls it on the host.
__constant__ float c_gamma;
__device__ float d_p;
__host__ __device__ float pressure(float e) {
#ifdef __CUDA_ARCH__
  return (c_gamma - 1) * e;
#else
  float h_gamma = 0;
  cudaMemcpyFromSymbol(&h_gamma, c_gamma, sizeof(h_gamma));
  return (h_gamma - 1) * e;
#endif
} // BUG
__global__ void kernel(float e) { d_p = pressure(e); }

float pressureOnGpu(float gamma, float e) {
  float p = 0;
  cudaMemcpyToSymbol(c_gamma, &gamma, sizeof gamma);
  kernel<<<1, 1>>>(e);
  cudaMemcpyFromSymbol(&p, d_p, sizeof p);
  return p;
}
