// The copy direction is impossible, or stands where the byte offset belongs.
__device__ int primary[4];
__device__ int secondary[2] = {7, 8};

__global__ void check(int *ok) { *ok = primary[0] == 5 && primary[1] == 6 && secondary[0] == 5 && secondary[1] == 6; }

static bool device_agrees() {
  int *ok = nullptr;
  if (cudaMallocManaged(&ok, sizeof *ok) != cudaSuccess) return false;
  *ok = 0;
  check<<<1, 1>>>(ok);
  return cudaDeviceSynchronize() == cudaSuccess && cudaGetLastError() == cudaSuccess && *ok == 1;
}

int main() {
  int in[2] = {5, 6}, out[2] = {};
  cudaMemcpyToSymbol(primary, in, sizeof in, 0, cudaMemcpyHostToDevice); // BUG
  cudaMemcpyFromSymbol(out, secondary, sizeof out, 0, cudaMemcpyDeviceToHost); // BUG
  cudaMemcpyToSymbol(secondary, in, sizeof in, 0, cudaMemcpyHostToDevice); // BUG
  return out[0] == 7 && out[1] == 8 && device_agrees() ? 0 : 1;
}
