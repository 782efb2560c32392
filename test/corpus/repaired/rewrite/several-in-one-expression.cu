// One expression holds several misuses, some nested inside the index or size of another.
__device__ int head = 1;
__device__ int links[4] = {2, 3, 0, 1};
__constant__ int offset = 10;
__device__ int bytes = 8;

__global__ void check(int *ok) { *ok = head == 2 && links[0] == 2 && links[1] == 13 && links[2] == 0 && links[3] == 23; }

static bool device_agrees() {
  int *ok = nullptr;
  if (cudaMallocManaged(&ok, sizeof *ok) != cudaSuccess) return false;
  *ok = 0;
  check<<<1, 1>>>(ok);
  return cudaDeviceSynchronize() == cudaSuccess && cudaGetLastError() == cudaSuccess && *ok == 1;
}

int main() {
  int out[4] = {};
  int h_links[4]{};
  cudaMemcpyFromSymbol(h_links, links, sizeof(h_links));
  int h_head = 0;
  cudaMemcpyFromSymbol(&h_head, head, sizeof(h_head));
  int hop = h_links[h_links[h_head]]; // BUG
  int h_offset = 0;
  cudaMemcpyFromSymbol(&h_offset, offset, sizeof(h_offset));
  int sum = h_head+h_offset*h_head; // BUG
  h_links[h_head++] += h_offset; // BUG
  cudaMemcpyToSymbol(head, &h_head, sizeof(h_head));
  h_links[h_head + 1] = h_links[1] + h_offset; // BUG
  cudaMemcpyToSymbol(links, h_links, sizeof(h_links));
  int h_bytes = 0;
  cudaMemcpyFromSymbol(&h_bytes, bytes, sizeof(h_bytes));
  cudaMemcpyFromSymbol(out, links, h_bytes, h_head * sizeof(links[0])); // BUG
  return hop == 1 && sum == 11 && out[1] == 23 && device_agrees() ? 0 : 1;
}
