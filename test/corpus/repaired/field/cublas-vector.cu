// Fills a global vector in a kernel and sums its magnitudes with cuBLAS.
// nvcc: -lcublas
#include <cublas_v2.h>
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

__device__ float forces[4];

__global__ void fill() { forces[threadIdx.x] = -2.0f; }

int main() {
  fill<<<1, 4>>>();
  CHECK(cudaGetLastError());
  CHECK(cudaDeviceSynchronize());
  cublasHandle_t blas;
  if (cublasCreate(&blas) != CUBLAS_STATUS_SUCCESS) return 2;
  float got = 0;
  float *d_forces = nullptr;
  CHECK(cudaGetSymbolAddress((void **)&d_forces, forces));
  if (cublasSasum(blas, 4, d_forces, 1, &got) != CUBLAS_STATUS_SUCCESS)
      return 2; // BUG
  cublasDestroy(blas);
  return got == 8.0f ? 0 : 1;
}
