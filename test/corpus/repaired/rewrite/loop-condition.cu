// A loop condition is read again on every pass, also after continue.
__device__ int remaining = 5;
__device__ int laps;

__global__ void consume() { remaining -= 1; }
__global__ void lap() { laps += 1; }
__global__ void check(int *ok) { *ok = remaining == 0 && laps == 3; }

static bool device_agrees() {
  int *ok = nullptr;
  if (cudaMallocManaged(&ok, sizeof *ok) != cudaSuccess) return false;
  *ok = 0;
  check<<<1, 1>>>(ok);
  return cudaDeviceSynchronize() == cudaSuccess && cudaGetLastError() == cudaSuccess && *ok == 1;
}

int main() {
  int passes = 0, turns = 0;
  while ([&] {
    int h_remaining = 0;
    cudaMemcpyFromSymbol(&h_remaining, remaining, sizeof(h_remaining));
    return h_remaining;
  }() > 0 && passes < 50) { // BUG
    consume<<<1, 1>>>();
    cudaDeviceSynchronize();
    if (++passes % 2) continue;
  }
  do {
    lap<<<1, 1>>>();
    cudaDeviceSynchronize();
    if (++turns < 50) continue;
    break;
  } while ([&] {
    int h_laps = 0;
    cudaMemcpyFromSymbol(&h_laps, laps, sizeof(h_laps));
    return h_laps;
  }() < 3); // BUG
  return passes == 5 && turns == 3 && device_agrees() ? 0 : 1;
}
