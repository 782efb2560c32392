// The bins are cleared, then counted on a non-blocking stream while unrelated work occupies the default one.
#include <cstring>
__device__ int d_bins[4] = {9, 9, 9, 9};
__global__ void busy(long long ticks) { for (const long long t = clock64(); clock64() - t < ticks;) {} }
__global__ void count(int n) { atomicAdd(&d_bins[threadIdx.x % 4], n); }

int main() {
  cudaStream_t side;
  cudaStreamCreateWithFlags(&side, cudaStreamNonBlocking);
  count<<<1, 8, 0, side>>>(0);
  cudaDeviceSynchronize();
  busy<<<1, 1>>>(200000000);
  int h_bins[4]{};
  memset(h_bins, 0, sizeof d_bins); // BUG
  cudaMemcpyToSymbol(d_bins, h_bins, sizeof(h_bins));
  count<<<1, 8, 0, side>>>(1);
  cudaDeviceSynchronize();
  int h[4] = {};
  cudaMemcpyFromSymbol(h, d_bins, sizeof h);
  return h[0] == 2 ? 0 : 1;
}
