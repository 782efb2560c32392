// The commonest way to test an allocation, twice over.
#include <cstdio>
__device__ float *d_in;
__device__ float *d_out;
__global__ void run() { d_in[0] = 2; d_out[0] = 3 * d_in[0]; }

int main() {
  float *h_in = nullptr;
  float *h_out = nullptr;
  if (cudaMalloc(&h_in, sizeof(float)) != cudaSuccess || // BUG
      cudaMalloc(&h_out, sizeof(float)) != cudaSuccess) { // BUG
    std::puts("out of memory");
    return 2;
  }
  cudaMemcpyToSymbol(d_in, &h_in, sizeof(h_in));
  cudaMemcpyToSymbol(d_out, &h_out, sizeof(h_out));
  run<<<1, 1>>>();
  float h = 0;
  cudaMemcpy(&h, h_out, sizeof h, cudaMemcpyDeviceToHost); // BUG
  return h == 6 ? 0 : 1;
}
