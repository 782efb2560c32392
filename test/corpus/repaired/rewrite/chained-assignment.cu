// Each link of a chained assignment passes on the value after its own conversion.
__device__ int whole;
__device__ double real;
__device__ unsigned char byte;
__device__ int first, second;

__global__ void check(int *ok) { *ok = whole == 3 && real == 3.0 && byte == 44 && first == 9 && second == 9; }

static bool device_agrees() {
  int *ok = nullptr;
  if (cudaMallocManaged(&ok, sizeof *ok) != cudaSuccess) return false;
  *ok = 0;
  check<<<1, 1>>>(ok);
  return cudaDeviceSynchronize() == cudaSuccess && cudaGetLastError() == cudaSuccess && *ok == 1;
}

int main() {
  double seen = 0;
  int middle = 0;
  const int h_whole = 3.75;
  cudaMemcpyToSymbol(whole, &h_whole, sizeof(h_whole));
  const double h_real = h_whole;
  cudaMemcpyToSymbol(real, &h_real, sizeof(h_real));
  seen = h_real; // BUG
  const unsigned char h_byte = 300;
  cudaMemcpyToSymbol(byte, &h_byte, sizeof(h_byte));
  int narrowed = h_byte; // BUG
  const int h_second = 9;
  cudaMemcpyToSymbol(second, &h_second, sizeof(h_second));
  const int h_first = middle = h_second;
  cudaMemcpyToSymbol(first, &h_first, sizeof(h_first)); // BUG
  return seen == 3.0 && narrowed == 44 && middle == 9 && device_agrees() ? 0 : 1;
}
