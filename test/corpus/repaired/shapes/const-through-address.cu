// The host walks a constexpr table through its address; built by clang, it sees zeros.
#ifdef __CUDA_ARCH__
__constant__
#endif
constexpr int primes[3] = {2, 3, 5};

__global__ void check(int *ok) { *ok = primes[threadIdx.x + 2] == 5; }

static bool device_agrees() {
  int *d_ok = nullptr, ok = 0;
  if (cudaMalloc(&d_ok, sizeof ok) != cudaSuccess) return false;
  check<<<1, 1>>>(d_ok);
  return cudaMemcpy(&ok, d_ok, sizeof ok, cudaMemcpyDeviceToHost) == cudaSuccess && ok == 1;
}

int main() {
  int sum = 0;
  for (int prime : primes) sum += prime; // BUG
  return sum == 10 && device_agrees() ? 0 : 1;
}
