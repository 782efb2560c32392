// A learner fills a constant table in a loop.
#include <stdio.h>
#define N 16

__constant__ float squares[N];

__global__ void lookUp(float *out) { out[threadIdx.x] = squares[threadIdx.x]; }

int main() {
  float h_squares[N]{};
  for (int i = 0; i < N; i++)
    h_squares[i] = i * i; // BUG
  cudaMemcpyToSymbol(squares, h_squares, N * sizeof(h_squares[0]));

  float *d_out, out[N];
  cudaMalloc(&d_out, sizeof(out));
  lookUp<<<1, N>>>(d_out);
  cudaMemcpy(out, d_out, sizeof(out), cudaMemcpyDeviceToHost);
  printf("%f\n", out[5]);
  return out[5] == 25 ? 0 : 1;
}
