// An element or member is passed as the symbol, where the variable and a byte offset are needed.
#include <cstddef>

struct Tuning { int rounds; double rate; };
__constant__ Tuning tuning = {2, 0.5};
__device__ int ranks[4] = {1, 2, 3, 4};

__global__ void check(int *ok) { *ok = tuning.rounds == 2 && tuning.rate == 0.25 && ranks[0] == 1 && ranks[2] == 30; }

static bool device_agrees() {
  int *ok = nullptr;
  if (cudaMallocManaged(&ok, sizeof *ok) != cudaSuccess) return false;
  *ok = 0;
  check<<<1, 1>>>(ok);
  return cudaDeviceSynchronize() == cudaSuccess && cudaGetLastError() == cudaSuccess && *ok == 1;
}

int main() {
  double rate = 0.25;
  int thirty = 30, last = 0;
  cudaMemcpyToSymbol(tuning, &rate, sizeof rate, offsetof(Tuning, rate)); // BUG
  cudaMemcpyToSymbol(ranks, &thirty, sizeof thirty, 2 * sizeof(ranks[0])); // BUG
  cudaMemcpyFromSymbol(&last, ranks, sizeof last, 2 * sizeof(ranks[0]) + sizeof(int)); // BUG
  return last == 4 && device_agrees() ? 0 : 1;
}
