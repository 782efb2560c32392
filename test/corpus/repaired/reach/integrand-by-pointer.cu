// A host quadrature is given a __host__ __device__ integrand by pointer.
__constant__ double c_slope;
__host__ __device__ double line(double x) {
#ifdef __CUDA_ARCH__
  return c_slope * x;
#else
  double h_slope = 0;
  cudaMemcpyFromSymbol(&h_slope, c_slope, sizeof(h_slope));
  return h_slope * x;
#endif
} // BUG
__device__ double d_y;
__global__ void sample() { d_y = line(1); }

static double trapezoid(double (*f)(double), double a, double b) { return (b - a) * (f(a) + f(b)) / 2; }

int main() {
  const double slope = 3;
  cudaMemcpyToSymbol(c_slope, &slope, sizeof slope);
  sample<<<1, 1>>>();
  cudaDeviceSynchronize();
  return trapezoid(line, 0, 2) == 6 ? 0 : 1;
}
