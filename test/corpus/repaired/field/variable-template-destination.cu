// Fetches a typed scratch pointer from a variable template and reads what a kernel stored there.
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

template <class T> __device__ T *scratch;

template <class T> __global__ void store(T value) { *scratch<T> = value; }

template <class T> T fetch() {
  T *where = nullptr;
  CHECK(cudaMemcpyFromSymbol(&where, scratch<T>, sizeof where)); // BUG
  T value = 0;
  CHECK(cudaMemcpy(&value, where, sizeof value, cudaMemcpyDeviceToHost));
  return value;
}

int main() {
  float *buffer = nullptr;
  CHECK(cudaMalloc(&buffer, sizeof(float)));
  CHECK(cudaMemcpyToSymbol(scratch<float>, &buffer, sizeof buffer));
  store<<<1, 1>>>(1.5f);
  CHECK(cudaGetLastError());
  CHECK(cudaDeviceSynchronize());
  const float got = fetch<float>();
  CHECK(cudaFree(buffer));
  return got == 1.5f ? 0 : 1;
}
