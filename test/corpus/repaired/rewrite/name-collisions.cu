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
  int h_x2 = 0;
  cudaMemcpyFromSymbol(&h_x2, x, sizeof(h_x2));
  h_x2 = h_x2 + tmp + h_x + temp; // BUG
  cudaMemcpyToSymbol(x, &h_x2, sizeof(h_x2));
  int h_value2 = 0;
  cudaMemcpyFromSymbol(&h_value2, value, sizeof(h_value2));
  h_value2 += x_host + host_x + h_value; // BUG
  cudaMemcpyToSymbol(value, &h_value2, sizeof(h_value2));
  int h_v = 0;
  cudaMemcpyFromSymbol(&h_v, v, sizeof(h_v), ptr * sizeof(v[0]));
  h_v += d_v + result + p;
  cudaMemcpyToSymbol(v, &h_v, sizeof(h_v), ptr * sizeof(v[0])); // BUG
  int x_value = h_x2, tmp0 = h_value2; // BUG
  return tmp == 10 && h_x == 100 && ptr == 1 && x_value == 1111 && tmp0 == 71 && device_agrees() ? 0 : 1;
}
