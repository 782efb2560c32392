// Stores a ticket number in a kernel and reads it through its device address.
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

__device__ int ticket;

__global__ void issue() { ticket = 58; }

int main() {
  issue<<<1, 1>>>();
  CHECK(cudaGetLastError());
  CHECK(cudaDeviceSynchronize());
  int *address = nullptr;
  CHECK(cudaGetSymbolAddress(reinterpret_cast<void **>(&address), ticket));
  int h_address_value = 0;
  CHECK(cudaMemcpy(&h_address_value, address, sizeof(h_address_value),
                   cudaMemcpyDefault));
  int got = h_address_value; // BUG
  return got == 58 ? 0 : 1;
}
