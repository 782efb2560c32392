// A learner copies a greeting into a device string, has a kernel change it, and prints it.
#include <stdio.h>
#include <string.h>

__device__ char message[16];

__global__ void upper() { message[threadIdx.x] -= 32; }

int main() {
  char h_message[16]{};
  strcpy(h_message, "hello"); // BUG
  cudaMemcpyToSymbol(message, h_message, sizeof(h_message));
  upper<<<1, 5>>>();
  cudaDeviceSynchronize();
  cudaMemcpyFromSymbol(h_message, message, sizeof(h_message));
  printf("%s\n", h_message); // BUG
  return strcmp(h_message, "HELLO") == 0 ? 0 : 1; // BUG
}
