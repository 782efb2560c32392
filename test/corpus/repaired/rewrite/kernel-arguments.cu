// A launch is given a variable's address, its value, and a launch size stored on the device.
__device__ int output[4];
__device__ int launches;
__constant__ int factor = 3;
__device__ int threads = 2;

__global__ void fill(int *to, int by) { to[threadIdx.x] = by * (threadIdx.x + 1); }
template <class T> __global__ void bump(T *counter) { *counter += 1; }
__global__ void check(int *ok) { *ok = output[0] == 3 && output[1] == 6 && output[2] == 0 && output[3] == 50 && launches == 1; }

static bool device_agrees() {
  int *ok = nullptr;
  if (cudaMallocManaged(&ok, sizeof *ok) != cudaSuccess) return false;
  *ok = 0;
  check<<<1, 1>>>(ok);
  return cudaDeviceSynchronize() == cudaSuccess && cudaGetLastError() == cudaSuccess && *ok == 1;
}

int main() {
  int h_threads = 0;
  cudaMemcpyFromSymbol(&h_threads, threads, sizeof(h_threads));
  int *d_output = nullptr;
  cudaGetSymbolAddress((void **)&d_output, output);
  int h_factor = 0;
  cudaMemcpyFromSymbol(&h_factor, factor, sizeof(h_factor));
  fill<<<1, h_threads>>>(d_output, h_factor); // BUG
  cudaDeviceSynchronize();
  fill<<<1, 1>>>(&d_output[3], 50); // BUG
  cudaDeviceSynchronize();
  int *d_launches = nullptr;
  cudaGetSymbolAddress((void **)&d_launches, launches);
  bump<<<1, 1>>>(d_launches); // BUG
  cudaDeviceSynchronize();
  return device_agrees() ? 0 : 1;
}
