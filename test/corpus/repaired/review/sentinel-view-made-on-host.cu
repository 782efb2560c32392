// A view of a constant string is built by a host-device function; the host passes it to a kernel.
static __constant__ char highest[3] = "~~";

struct Text {
  const char *bytes;
  int length;
  __host__ __device__ Text(const char *b, int n) : bytes(b), length(n) {}
  __host__ __device__ static Text greatest() {
#ifdef __CUDA_ARCH__
    return Text(highest, 2);
#else
    char *d_highest = nullptr;
    cudaGetSymbolAddress((void **)&d_highest, highest);
    return Text(d_highest, 2);
#endif
  } // BUG
};

__global__ void leastFirstByte(Text start, char *out) { *out = start.bytes[0] < 'q' ? start.bytes[0] : 'q'; }

int main() {
  char *out, host = 0;
  cudaMalloc(&out, 1);
  leastFirstByte<<<1, 1>>>(Text::greatest(), out);
  cudaMemcpy(&host, out, 1, cudaMemcpyDeviceToHost);
  return host == 'q' ? 0 : 1;
}
