// Accesses are the whole body of an unbraced if, else, for or do, with a dangling else.
__device__ int taken = 1;
__device__ int skipped = 2;
__device__ int repeats;

__global__ void check(int *ok) { *ok = taken == 10 && skipped == 2 && repeats == 5; }

static bool device_agrees() {
  int *ok = nullptr;
  if (cudaMallocManaged(&ok, sizeof *ok) != cudaSuccess) return false;
  *ok = 0;
  check<<<1, 1>>>(ok);
  return cudaDeviceSynchronize() == cudaSuccess && cudaGetLastError() == cudaSuccess && *ok == 1;
}

int main(int argc, char **) {
  bool yes = argc > 0;
  int seen = 0;
  if (!yes) {
    const int h_skipped = 77;
    cudaMemcpyToSymbol(skipped, &h_skipped, sizeof(h_skipped)); // BUG
  } else {
    const int h_taken = 10;
    cudaMemcpyToSymbol(taken, &h_taken, sizeof(h_taken)); // BUG
  }
  if (yes)
    if (!yes) {
      const int h_skipped = 88;
      cudaMemcpyToSymbol(skipped, &h_skipped, sizeof(h_skipped)); // BUG
    } else {
      int h_skipped = 0;
      cudaMemcpyFromSymbol(&h_skipped, skipped, sizeof(h_skipped));
      seen = h_skipped; // BUG
    }
  int h_repeats = 0;
  cudaMemcpyFromSymbol(&h_repeats, repeats, sizeof(h_repeats));
  for (int i = 0; i < 4; ++i)
    h_repeats += 1; // BUG
  do h_repeats++;
  while (!yes); // BUG
  cudaMemcpyToSymbol(repeats, &h_repeats, sizeof(h_repeats));
  int h_taken = 0;
  cudaMemcpyFromSymbol(&h_taken, taken, sizeof(h_taken));
  if (!yes) seen = -1;
  else if (h_taken == 10) seen += 5; // BUG
  return seen == 7 && device_agrees() ? 0 : 1;
}
