// Launches one thread for each channel of a model whose sizes are in constant memory.
#include <cstdio>
#include <cstdlib>
#include <cuda_runtime.h>

#define CHECK(call)                                                               \
  do {                                                                            \
    cudaError_t status = (call);                                                  \
    if (status != cudaSuccess) {                                                  \
      std::fprintf(stderr, "line %d: %s\n", __LINE__, cudaGetErrorName(status));  \
      std::exit(2);                                                               \
    }                                                                             \
  } while (0)

struct Sizes {
  int layers;
  int channels;
};
__constant__ Sizes sizes;
#define CHANNELS (sizes.channels)
__device__ int visited;

__global__ void visit() {
  if (static_cast<int>(threadIdx.x) < CHANNELS) atomicAdd(&visited, 1);
}

int main() {
  const Sizes wanted = {2, 24};
  CHECK(cudaMemcpyToSymbol(sizes, &wanted, sizeof wanted));
  int h_sizes_channels = 0;
  CHECK(cudaMemcpyFromSymbol(&h_sizes_channels, sizes, sizeof(h_sizes_channels),
                             offsetof(Sizes, channels)));
  visit<<<1, h_sizes_channels>>>(); // BUG
  CHECK(cudaGetLastError());
  CHECK(cudaDeviceSynchronize());
  int got = 0;
  CHECK(cudaMemcpyFromSymbol(&got, visited, sizeof got));
  return got == 24 ? 0 : 1;
}
