// The textbook Jacobi loop, with two static buffers.
#include <utility>
__device__ float d_a[4] = {1, 1, 1, 1};
__device__ float d_b[4];
__global__ void step(const float *in, float *out) { out[threadIdx.x] = 2 * in[threadIdx.x]; }

int main() {
  float *d_a_ptr = nullptr;
  cudaGetSymbolAddress((void **)&d_a_ptr, d_a);
  float *in = d_a_ptr; // BUG
  float *d_b_ptr = nullptr;
  cudaGetSymbolAddress((void **)&d_b_ptr, d_b);
  float *out = d_b_ptr; // BUG
  for (int i = 0; i < 2; ++i) {
    step<<<1, 4>>>(in, out);
    std::swap(in, out);
  }
  float h[4] = {};
  cudaMemcpyFromSymbol(h, d_a, sizeof h);
  return h[0] == 4 ? 0 : 1;
}
