// Range-based for loops change a device array, and one leaves early through return.
__device__ int doubled[4] = {1, 2, 3, 4};
__device__ int partial[4] = {5, 6, 7, 8};

__global__ void check(int *ok) { *ok = doubled[0] == 2 && doubled[3] == 8 && partial[0] == 0 && partial[1] == 0 && partial[2] == 7; }

static bool device_agrees() {
  int *ok = nullptr;
  if (cudaMallocManaged(&ok, sizeof *ok) != cudaSuccess) return false;
  *ok = 0;
  check<<<1, 1>>>(ok);
  return cudaDeviceSynchronize() == cudaSuccess && cudaGetLastError() == cudaSuccess && *ok == 1;
}

static void clear_two() {
  int left = 2;
  int h_partial[4]{};
  cudaMemcpyFromSymbol(h_partial, partial, sizeof(h_partial));
  for (auto &v : h_partial) {
    v = 0;
    if (--left == 0) {
      cudaMemcpyToSymbol(partial, h_partial, sizeof(h_partial));
      return;
    }
  } // BUG
  cudaMemcpyToSymbol(partial, h_partial, sizeof(h_partial));
}

int main() {
  int h_doubled[4]{};
  cudaMemcpyFromSymbol(h_doubled, doubled, sizeof(h_doubled));
  for (int &v : h_doubled) v *= 2; // BUG
  cudaMemcpyToSymbol(doubled, h_doubled, sizeof(h_doubled));
  clear_two();
  return device_agrees() ? 0 : 1;
}
