// A TAP-style test counts its checks against a plan.
#include <cstdio>
static int checks, failures;
#define OK(call) do { ++checks; if ((call) != cudaSuccess) { ++failures; std::printf("not ok %d\n", checks); } } while (0)
__device__ int d_value;
__global__ void twice() { d_value *= 2; }

int main() {
  const int plan = 2;
  int value = 0;
  const int h_value = 21;
  cudaMemcpyToSymbol(d_value, &h_value, sizeof(h_value)); // BUG
  twice<<<1, 1>>>();
  OK(cudaDeviceSynchronize());
  OK(cudaMemcpyFromSymbol(&value, d_value, sizeof value));
  return checks == plan && failures == 0 && value == 42 ? 0 : 1;
}
