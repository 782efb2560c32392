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
  int h_head = 0;
  cudaMemcpyFromSymbol(&h_head, head, sizeof(h_head));
  const size_t links_offset = h_head * sizeof(links[0]);
  int h_links = 0;
  cudaMemcpyFromSymbol(&h_links, links, sizeof(h_links), links_offset);
  const size_t links_offset2 = h_links * sizeof(links[0]);
  int h_links2 = 0;
  cudaMemcpyFromSymbol(&h_links2, links, sizeof(h_links2), links_offset2);
  int hop = h_links2; // BUG
  int h_head2 = 0;
  cudaMemcpyFromSymbol(&h_head2, head, sizeof(h_head2));
  int h_offset = 0;
  cudaMemcpyFromSymbol(&h_offset, offset, sizeof(h_offset));
  int sum = h_head2+h_offset*h_head2; // BUG
  int h_head3 = 0;
  cudaMemcpyFromSymbol(&h_head3, head, sizeof(h_head3));
  const auto old_head = h_head3;
  ++h_head3;
  cudaMemcpyToSymbol(head, &h_head3, sizeof(h_head3));
  int h_offset2 = 0;
  cudaMemcpyFromSymbol(&h_offset2, offset, sizeof(h_offset2));
  const size_t links_offset3 = old_head * sizeof(links[0]);
  int h_links3 = 0;
  cudaMemcpyFromSymbol(&h_links3, links, sizeof(h_links3), links_offset3);
  h_links3 += h_offset2;
  cudaMemcpyToSymbol(links, &h_links3, sizeof(h_links3), links_offset3); // BUG
  int h_head4 = 0;
  cudaMemcpyFromSymbol(&h_head4, head, sizeof(h_head4));
  int h_links4 = 0;
  cudaMemcpyFromSymbol(&h_links4, links, sizeof(h_links4), sizeof(links[0]));
  int h_offset3 = 0;
  cudaMemcpyFromSymbol(&h_offset3, offset, sizeof(h_offset3));
  const int h_links5 = h_links4 + h_offset3;
  const size_t links_offset4 = (h_head4 + 1) * sizeof(links[0]);
  cudaMemcpyToSymbol(links, &h_links5, sizeof(h_links5), links_offset4); // BUG
  int h_head5 = 0;
  cudaMemcpyFromSymbol(&h_head5, head, sizeof(h_head5));
  int h_bytes = 0;
  cudaMemcpyFromSymbol(&h_bytes, bytes, sizeof(h_bytes));
  cudaMemcpyFromSymbol(out, links, h_bytes, h_head5 * sizeof(links[0])); // BUG
  return hop == 1 && sum == 11 && out[1] == 23 && device_agrees() ? 0 : 1;
}
