// Each call uploads its taps on its own stream, into the one array that every stream reads.
__constant__ float taps[3];
__global__ void rowPass() { for (long long t = clock64(); clock64() - t < 200000000;) {} }
__global__ void columnPass(float *out) { *out = taps[0] + taps[1] + taps[2]; }

void blur(const float *weights, float *out, cudaStream_t stream) {
  cudaDeviceSynchronize();
  cudaMemcpyToSymbolAsync(taps, weights, sizeof taps, 0, cudaMemcpyHostToDevice, stream); // BUG
  rowPass<<<1, 1, 0, stream>>>();
  columnPass<<<1, 1, 0, stream>>>(out);
}

int main() {
  const float soft[3] = {1, 2, 1}, hard[3] = {0, 9, 0};
  float *out, host[2];
  cudaMalloc(&out, sizeof host);
  cudaStream_t a, b;
  cudaStreamCreate(&a);
  cudaStreamCreate(&b);
  blur(soft, out, a); // loads the kernels
  cudaDeviceSynchronize();
  blur(soft, out, a);
  blur(hard, out + 1, b);
  cudaMemcpy(host, out, sizeof host, cudaMemcpyDeviceToHost);
  return host[0] == 4 && host[1] == 9 ? 0 : 1;
}
