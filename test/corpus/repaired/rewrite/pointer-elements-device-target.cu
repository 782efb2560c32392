// Elements are reached through a device pointer variable that points at device-only memory.
__device__ double *samples;

__global__ void attach(double *storage) { samples = storage; samples[1] = 1.5; }
__global__ void check(int *ok) { *ok = samples[1] == 1.5 && samples[3] == 4.0; }

static bool device_agrees() {
  int *ok = nullptr;
  if (cudaMallocManaged(&ok, sizeof *ok) != cudaSuccess) return false;
  *ok = 0;
  check<<<1, 1>>>(ok);
  return cudaDeviceSynchronize() == cudaSuccess && cudaGetLastError() == cudaSuccess && *ok == 1;
}

int main() {
  double *storage = nullptr;
  if (cudaMalloc(&storage, 4 * sizeof(double)) != cudaSuccess) return 1;
  attach<<<1, 1>>>(storage);
  cudaDeviceSynchronize();
  double *h_samples = nullptr;
  cudaMemcpyFromSymbol(&h_samples, samples, sizeof(h_samples));
  if (h_samples == nullptr) return 1; // BUG
  const double h_samples_value = 4;
  cudaMemcpy(&h_samples[3], &h_samples_value, sizeof(h_samples_value), cudaMemcpyDefault); // BUG
  double *h_samples2 = nullptr;
  cudaMemcpyFromSymbol(&h_samples2, samples, sizeof(h_samples2));
  double h_samples_value2 = 0;
  cudaMemcpy(&h_samples_value2, &h_samples2[1], sizeof(h_samples_value2), cudaMemcpyDefault);
  double seen = h_samples_value2; // BUG
  return seen == 1.5 && device_agrees() ? 0 : 1;
}
