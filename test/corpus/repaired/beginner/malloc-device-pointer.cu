// A learner allocates, fills, reads back and frees through a __device__ pointer.
#include <stdio.h>
#define N 8

__device__ int *d_data;

__global__ void addOne() { d_data[threadIdx.x] += 1; }

int main() {
  int data[N] = {0, 1, 2, 3, 4, 5, 6, 7};
  int *h_data = nullptr;
  cudaMalloc((void **)&h_data, N * sizeof(int)); // BUG
  cudaMemcpyToSymbol(d_data, &h_data, sizeof(h_data));
  cudaMemcpy(h_data, data, N * sizeof(int), cudaMemcpyHostToDevice); // BUG
  addOne<<<1, N>>>();
  cudaMemcpy(data, h_data, N * sizeof(int), cudaMemcpyDeviceToHost); // BUG
  cudaFree(h_data); // BUG
  printf("%d\n", data[7]);
  return data[7] == 8 ? 0 : 1;
}
