// The host sets one element of a __device__ array, then prints what a kernel made of it.
#include <cuda_runtime.h>
#include <sstream>

__device__ int slot[1];

__global__ void bump() { slot[0] += 1; }

int main() {
  const int h_slot = 4;
  cudaMemcpyToSymbol(slot, &h_slot, sizeof(h_slot)); // BUG
  bump<<<1, 1>>>();
  if (cudaDeviceSynchronize() != cudaSuccess) return 2;
  std::ostringstream out;
  int h_slot2 = 0;
  cudaMemcpyFromSymbol(&h_slot2, slot, sizeof(h_slot2));
  out << "slot " << h_slot2; // BUG
  return out.str() == "slot 5" ? 0 : 1;
}
