// Standard algorithms walk a device array; both ends of a range must name the same storage.
#include <algorithm>
#include <iterator>
#include <numeric>
#include <vector>

__device__ float weights[6] = {9, 9, 9, 9, 9, 9};
__constant__ int order[4] = {4, 3, 2, 1};

__global__ void check(int *ok) { *ok = weights[0] == 1.f && weights[1] == 2.f && weights[2] == 9.f && weights[3] == 5.f && weights[5] == 5.f && order[0] == 4; }

static bool device_agrees() {
  int *ok = nullptr;
  if (cudaMallocManaged(&ok, sizeof *ok) != cudaSuccess) return false;
  *ok = 0;
  check<<<1, 1>>>(ok);
  return cudaDeviceSynchronize() == cudaSuccess && cudaGetLastError() == cudaSuccess && *ok == 1;
}

int main() {
  const double source[2] = {1.0, 2.0};
  long out[4] = {};
  float h_weights[6]{};
  cudaMemcpyFromSymbol(h_weights, weights, sizeof(h_weights));
  std::copy(source, source + 2, h_weights); // BUG
  std::fill(h_weights + 3, h_weights + 6, 5); // BUG
  cudaMemcpyToSymbol(weights, h_weights, sizeof(h_weights));
  int h_order[4]{};
  cudaMemcpyFromSymbol(h_order, order, sizeof(h_order));
  std::copy(std::begin(h_order), std::end(h_order), out); // BUG
  int sum = std::accumulate(h_order, h_order + 4, 0); // BUG
  std::vector<float> all(h_weights, h_weights + 6); // BUG
  return out[0] == 4 && out[3] == 1 && sum == 10 && all.size() == 6 && all[2] == 9.f && device_agrees() ? 0 : 1;
}
