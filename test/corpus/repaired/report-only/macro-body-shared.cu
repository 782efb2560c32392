// The variable is named inside a macro body that both a kernel and host code expand.
__device__ int events = 10;

#define RECORD_EVENT() (events += 1)

__global__ void work() { RECORD_EVENT(); }
__global__ void check(int *ok) { *ok = events == 12; }

static bool device_agrees() {
  int *ok = nullptr;
  if (cudaMallocManaged(&ok, sizeof *ok) != cudaSuccess) return false;
  *ok = 0;
  check<<<1, 1>>>(ok);
  return cudaDeviceSynchronize() == cudaSuccess && cudaGetLastError() == cudaSuccess && *ok == 1;
}

int main() {
  work<<<1, 1>>>();
  cudaDeviceSynchronize();
  int h_events = 0;
  cudaMemcpyFromSymbol(&h_events, events, sizeof(h_events));
  h_events += 1;
  cudaMemcpyToSymbol(events, &h_events, sizeof(h_events)); // BUG
  return device_agrees() ? 0 : 1;
}
