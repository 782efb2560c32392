// Has two mistakes on purpose, which nvcc compiles without a word.
#include "blur.h"

__constant__ float taps[TAPS];
__device__ float sum;

__global__ void convolve() {
  sum = 0;
  for (int i = 0; i < TAPS; ++i)
    sum += taps[i] * (i + 1);
}

float blur(const float *weights) {
  float result = 0;
  cudaMemcpyToSymbol(&taps, weights, sizeof taps);
  convolve<<<1, 1>>>();
  cudaMemcpyFromSymbol(&result, "sum", sizeof result);
  return result;
}
