// Asynchronous copies keep their stream and so their place behind earlier work in it.
__device__ int inbox[4];
__device__ int outbox;

__global__ void combine() { outbox = inbox[1] * inbox[2]; }
__global__ void check(int *ok) { *ok = inbox[0] == 0 && inbox[1] == 6 && inbox[2] == 7 && outbox == 42; }

static bool device_agrees() {
  int *ok = nullptr;
  if (cudaMallocManaged(&ok, sizeof *ok) != cudaSuccess) return false;
  *ok = 0;
  check<<<1, 1>>>(ok);
  return cudaDeviceSynchronize() == cudaSuccess && cudaGetLastError() == cudaSuccess && *ok == 1;
}

int main() {
  cudaStream_t stream;
  int *pinned = nullptr, *staged = nullptr;
  if (cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking) != cudaSuccess) return 1;
  if (cudaMallocHost(&pinned, 3 * sizeof(int)) != cudaSuccess || cudaMalloc(&staged, sizeof(int)) != cudaSuccess) return 1;
  pinned[0] = 6, pinned[1] = 7, pinned[2] = 0;
  cudaMemcpyAsync(staged, pinned + 1, sizeof(int), cudaMemcpyHostToDevice, stream);
  cudaMemcpyToSymbolAsync(inbox, staged, sizeof(int), 2 * sizeof(inbox[0]), cudaMemcpyDeviceToDevice, stream); // BUG
  cudaMemcpyToSymbolAsync(inbox, pinned, sizeof(int), sizeof(inbox[0]), cudaMemcpyHostToDevice, stream); // BUG
  combine<<<1, 1, 0, stream>>>();
  cudaDeviceSynchronize();
  cudaMemcpyFromSymbolAsync(pinned + 2, outbox, sizeof(int)); // BUG
  cudaDeviceSynchronize();
  return pinned[2] == 42 && device_agrees() ? 0 : 1;
}
