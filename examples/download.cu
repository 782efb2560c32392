// The last copy goes from the device to the host, but its kind says the opposite.
#include <cstdio>

__global__ void square(int *out) { out[threadIdx.x] = threadIdx.x * threadIdx.x; }

int main() {
  int host[4] = {}, *device;
  cudaMalloc(&device, sizeof host);
  square<<<1, 4>>>(device);
  cudaMemcpy(host, device, sizeof host, cudaMemcpyHostToDevice);
  std::printf("%d\n", host[3]);
}
