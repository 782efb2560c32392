// A device pointer variable is allocated, filled and freed; copies mean its target, not its own bytes.
__device__ int *buffer;
__device__ float *scratch;

__global__ void add_one() { if (buffer) for (int i = 0; i < 4; ++i) buffer[i] += 1; }
__global__ void check(int *ok) { *ok = buffer && scratch && buffer[0] == 2 && buffer[3] == 5 && scratch[1] == 0.f; }

static bool device_agrees() {
  int *ok = nullptr;
  if (cudaMallocManaged(&ok, sizeof *ok) != cudaSuccess) return false;
  *ok = 0;
  check<<<1, 1>>>(ok);
  return cudaDeviceSynchronize() == cudaSuccess && cudaGetLastError() == cudaSuccess && *ok == 1;
}

int main() {
  int in[4] = {1, 2, 3, 4}, out[2] = {};
  int *h_buffer = nullptr;
  if (cudaMalloc(&h_buffer, sizeof in) != cudaSuccess) return 1; // BUG
  cudaMemcpyToSymbol(buffer, &h_buffer, sizeof(h_buffer));
  float *h_scratch = nullptr;
  cudaMalloc((void **)&h_scratch, 2 * sizeof(float)); // BUG
  cudaMemcpyToSymbol(scratch, &h_scratch, sizeof(h_scratch));
  cudaMemcpy(h_buffer, in, sizeof in, cudaMemcpyHostToDevice); // BUG
  cudaMemset(h_scratch, 0, 2 * sizeof(float)); // BUG
  add_one<<<1, 1>>>();
  cudaDeviceSynchronize();
  cudaMemcpy(out, h_buffer + 2, sizeof out, cudaMemcpyDeviceToHost); // BUG
  bool agreed = device_agrees();
  if (cudaFree(h_buffer) != cudaSuccess) return 1; // BUG
  int *const h_buffer2 = nullptr;
  cudaMemcpyToSymbol(buffer, &h_buffer2, sizeof(h_buffer2)); // BUG
  return agreed && out[0] == 4 && out[1] == 5 ? 0 : 1;
}
