// Uploaded records point into another constant table, by the address that the host sees.
struct Paint { int shade; };
struct Ball { float radius; const Paint *paint; };
__constant__ Paint paints[2];
__constant__ Ball balls[2];
__global__ void shade(int *out) { *out = balls[0].paint->shade + balls[1].paint->shade; }

int main() {
  const Paint hostPaints[2] = {{30}, {12}};
  cudaMemcpyToSymbol(paints, hostPaints, sizeof hostPaints);
  Ball hostBalls[2];
  Paint *d_paints = nullptr;
  cudaGetSymbolAddress((void **)&d_paints, paints);
  for (int i = 0; i < 2; ++i) {
    hostBalls[i].radius = 1;
    hostBalls[i].paint = &d_paints[i]; // BUG
  }
  cudaMemcpyToSymbol(balls, hostBalls, sizeof hostBalls);
  int *out, host = 0;
  cudaMalloc(&out, sizeof host);
  shade<<<1, 1>>>(out);
  cudaMemcpy(&host, out, sizeof host, cudaMemcpyDeviceToHost);
  return host == 42 ? 0 : 1;
}
