// cudaMemcpy is given an address inside a variable, or a variable on both sides.
struct Stats { char tag; double sum; int hist[3]; };
__device__ int values[8] = {0, 1, 2, 3, 4, 5, 6, 7};
__constant__ Stats stats = {'s', 2.5, {7, 8, 9}};
__device__ int backup[4];

__global__ void check(int *ok) { *ok = values[2] == 2 && values[3] == 30 && values[4] == 40 && values[6] == 30 && stats.tag == 's' && stats.sum == 6.0 && backup[1] == 30 && backup[2] == 40; }

static bool device_agrees() {
  int *ok = nullptr;
  if (cudaMallocManaged(&ok, sizeof *ok) != cudaSuccess) return false;
  *ok = 0;
  check<<<1, 1>>>(ok);
  return cudaDeviceSynchronize() == cudaSuccess && cudaGetLastError() == cudaSuccess && *ok == 1;
}

int main(int argc, char **) {
  int one = argc > 0, in[2] = {30, 40}, out[2] = {}, last = 0;
  double sum = 6.0;
  cudaMemcpyToSymbol(values, in, sizeof in, 3 * sizeof(values[0])); // BUG
  cudaMemcpyToSymbol(values, in, sizeof(int), 24); // BUG
  cudaMemcpyFromSymbol(out, values, sizeof out, 3 * sizeof(values[0]) + one * sizeof(values[0])); // BUG
  cudaMemcpyToSymbol(stats, &sum, sizeof sum, offsetof(Stats, sum)); // BUG
  cudaMemcpyFromSymbol(&last, stats, sizeof last, offsetof(Stats, hist) + 2 * sizeof(stats.hist[0])); // BUG
  int *d_backup = nullptr;
  cudaGetSymbolAddress((void **)&d_backup, backup);
  int *d_values = nullptr;
  cudaGetSymbolAddress((void **)&d_values, values);
  cudaError_t status = cudaMemcpy(d_backup + 1, d_values + 3, sizeof in, cudaMemcpyDeviceToDevice); // BUG
  return status == cudaSuccess && out[0] == 40 && out[1] == 5 && last == 9 && device_agrees() ? 0 : 1;
}
