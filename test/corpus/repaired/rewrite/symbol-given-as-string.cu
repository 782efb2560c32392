// The symbol is named by a string, which the runtime stopped accepting in CUDA 5.0.
__constant__ int budget = 1;
__device__ int spent = 6;

__global__ void check(int *ok) { *ok = budget == 50 && spent == 6; }

static bool device_agrees() {
  int *ok = nullptr;
  if (cudaMallocManaged(&ok, sizeof *ok) != cudaSuccess) return false;
  *ok = 0;
  check<<<1, 1>>>(ok);
  return cudaDeviceSynchronize() == cudaSuccess && cudaGetLastError() == cudaSuccess && *ok == 1;
}

int main() {
  int fifty = 50, seen = 0;
  void *where = nullptr;
  cudaMemcpyToSymbol(budget, &fifty, sizeof fifty); // BUG
  cudaMemcpyFromSymbol(&seen, spent, sizeof seen); // BUG
  cudaGetSymbolAddress(&where, spent); // BUG
  return seen == 6 && where && device_agrees() ? 0 : 1;
}
