// Updates one field of a constant camera and reads it in a kernel.
#include <cstddef>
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

struct Camera {
  int height;
  int zoom;
};
__constant__ Camera camera;
__device__ int seen;

__global__ void readZoom() { seen = camera.zoom; }

int main() {
  const int wanted = 4;
  CHECK(cudaMemcpyToSymbol(camera, &wanted, sizeof wanted,
                           offsetof(Camera, zoom))); // BUG
  readZoom<<<1, 1>>>();
  CHECK(cudaGetLastError());
  CHECK(cudaDeviceSynchronize());
  int got = 0;
  CHECK(cudaMemcpyFromSymbol(&got, seen, sizeof got));
  return got == 4 ? 0 : 1;
}
