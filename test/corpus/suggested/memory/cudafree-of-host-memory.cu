// The clean-up gives the host copy to cudaFree along with the device one.
#include <cstdlib>
#define CUDA_CALL(x) do { if ((x) != cudaSuccess) return EXIT_FAILURE; } while (0)

int main() {
  const size_t n = 100;
  float *hostData = static_cast<float *>(std::calloc(n, sizeof(float))), *devData;
  CUDA_CALL(cudaMalloc(&devData, n * sizeof(float)));
  CUDA_CALL(cudaMemcpy(devData, hostData, n * sizeof(float), cudaMemcpyHostToDevice));
  CUDA_CALL(cudaFree(devData));
  free(hostData); // BUG
  return EXIT_SUCCESS;
}
