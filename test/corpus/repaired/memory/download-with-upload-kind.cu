// The copy back was pasted from the upload, and still says HostToDevice.
#include <vector>
__global__ void negate(int *v) { v[threadIdx.x] = -v[threadIdx.x]; }

int main() {
  std::vector<int> host{1, 2, 3, 4};
  const size_t bytes = host.size() * sizeof(int);
  int *dev;
  cudaMalloc(&dev, bytes);
  cudaMemcpy(dev, host.data(), bytes, cudaMemcpyHostToDevice);
  negate<<<1, 4>>>(dev);
  cudaMemcpy(host.data(), dev, bytes, cudaMemcpyDeviceToHost); // BUG
  return host[3] == -4 ? 0 : 1;
}
