// A copy stream uploads the next batch's offset while the compute stream's kernel has yet to read the present one.
__device__ volatile int batchOffset = 100;
__global__ void consume(int *out) {
  for (int i = 0; i < 300; ++i) __nanosleep(1000000);
  *out = batchOffset + 1;
}

int main() {
  cudaStream_t compute, copy;
  cudaStreamCreateWithFlags(&compute, cudaStreamNonBlocking);
  cudaStreamCreateWithFlags(&copy, cudaStreamNonBlocking);
  int *out, got = 0;
  const int next = 200;
  cudaMalloc(&out, sizeof got);
  consume<<<1, 1, 0, compute>>>(out);
  cudaStreamSynchronize(compute);
  cudaMemcpyToSymbolAsync(batchOffset, &next, sizeof next, 0, cudaMemcpyHostToDevice, copy); // BUG
  cudaDeviceSynchronize();
  cudaMemcpy(&got, out, sizeof got, cudaMemcpyDeviceToHost);
  return got == 101 ? 0 : 1;
}
