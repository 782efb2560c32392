// The function works on the caller's stream, except for its upload, which uses the default one.
__device__ int classMask;
__global__ void earlierWork() { for (long long t = clock64(); clock64() - t < 200000000;) {} }
__global__ void classify(int *out) { *out = 0xff & classMask; }

void match(int mask, int *out, cudaStream_t stream) {
  cudaStreamSynchronize(stream);
  cudaMemcpyToSymbol(classMask, &mask, sizeof mask); // BUG
  classify<<<1, 1, 0, stream>>>(out);
}

int main() {
  int *out, host[2];
  cudaMalloc(&out, sizeof host);
  cudaStream_t stream;
  cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking);
  match(0, out, stream); // loads the kernel
  earlierWork<<<1, 1, 0, stream>>>();
  match(0x0f, out, stream);
  match(0x30, out + 1, stream);
  cudaStreamSynchronize(stream);
  cudaMemcpy(host, out, sizeof host, cudaMemcpyDeviceToHost);
  return host[0] == 0x0f && host[1] == 0x30 ? 0 : 1;
}
