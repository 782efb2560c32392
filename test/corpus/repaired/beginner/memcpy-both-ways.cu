// A learner uses cudaMemcpy on a device variable, there and back.
#include <stdio.h>

__device__ float d_value;

__global__ void halve() { d_value /= 2; }

int main() {
  float value = 9.0f;
  cudaMemcpyToSymbol(d_value, &value, sizeof(float)); // BUG
  halve<<<1, 1>>>();
  cudaMemcpyFromSymbol(&value, d_value, sizeof(float)); // BUG
  printf("%f\n", value);
  return value == 4.5f ? 0 : 1;
}
