// A secret in pinned memory is wiped straight after its asynchronous upload was queued behind other work.
#include <cstring>
__constant__ unsigned char sessionKey[16];
__global__ void drain() { for (int i = 0; i < 300; ++i) __nanosleep(1000000); }
__global__ void encrypt(int *out) { *out = 0x0f ^ sessionKey[5]; }

static void install_key(unsigned char *secret, cudaStream_t st) {
  cudaMemcpyToSymbolAsync(sessionKey, secret, 16, 0, cudaMemcpyHostToDevice, st); // BUG
  cudaStreamSynchronize(st);
  memset(secret, 0, 16);
}

int main() {
  unsigned char *secret;
  int *out, got = 0;
  cudaStream_t st;
  cudaStreamCreate(&st);
  cudaMalloc(&out, sizeof got);
  cudaHostAlloc(&secret, 16, cudaHostAllocPortable);
  memset(secret, 0xa0, 16);
  drain<<<1, 1, 0, st>>>();
  install_key(secret, st);
  encrypt<<<1, 1, 0, st>>>(out);
  cudaStreamSynchronize(st);
  cudaMemcpy(&got, out, sizeof got, cudaMemcpyDeviceToHost);
  return got == 0xaf ? 0 : 1;
}
