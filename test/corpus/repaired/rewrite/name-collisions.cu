// Locals, a macro and device variables already use the names a temporary would be given.
#define temp 1000
__device__ int x = 1;
__device__ int value = 2;
__device__ int v[2] = {3, 4};

__global__ void check(int *ok) { *ok = x == 1111 && value == 71 && v[0] == 3 && v[1] == 284; }

static bool device_agrees() {
  int *ok = nullptr;
  if (cudaMallocManaged(&ok, sizeof *ok) != cudaSuccess) return false;
  *ok = 0;
  check<<<1, 1>>>(ok);
  return cudaDeviceSynchronize() == cudaSuccess && cudaGetLastError() == cudaSuccess && *ok == 1;
}

int main() {
  int tmp = 10, h_x = 100, x_host = 20, host_x = 40, h_value = 9, ptr = 1, d_v = 80, result = 200, p = 0;
  int x_copy = 0;
  cudaMemcpyFromSymbol(&x_copy, x, sizeof(x_copy));
  x_copy = x_copy + tmp + h_x + temp; // BUG
  int host_value = 0;
  cudaMemcpyFromSymbol(&host_value, value, sizeof(host_value));
  host_value += x_host + host_x + h_value; // BUG
  int h_v = 0;
  cudaMemcpyFromSymbol(&h_v, v, sizeof(h_v), ptr * sizeof(v[0]));
  h_v += d_v + result + p;
  cudaMemcpyToSymbol(v, &h_v, sizeof(h_v), ptr * sizeof(v[0])); // BUG
  int x_value = x_copy, tmp0 = host_value; // BUG
  cudaMemcpyToSymbol(x, &x_copy, sizeof(x_copy));
  cudaMemcpyToSymbol(value, &host_value, sizeof(host_value));
  return tmp == 10 && h_x == 100 && ptr == 1 && x_value == 1111 && tmp0 == 71 && device_agrees() ? 0 : 1;
}
