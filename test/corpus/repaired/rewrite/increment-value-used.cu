// Prefix and postfix increments and decrements whose results are used.
__device__ int ticket = 40;
__device__ short levels[3] = {5, 6, 7};

__global__ void check(int *ok) { *ok = ticket == 41 && levels[0] == 5 && levels[1] == 7 && levels[2] == 6; }

static bool device_agrees() {
  int *ok = nullptr;
  if (cudaMallocManaged(&ok, sizeof *ok) != cudaSuccess) return false;
  *ok = 0;
  check<<<1, 1>>>(ok);
  return cudaDeviceSynchronize() == cudaSuccess && cudaGetLastError() == cudaSuccess && *ok == 1;
}

int main() {
  int h_ticket = 0;
  cudaMemcpyFromSymbol(&h_ticket, ticket, sizeof(h_ticket));
  const auto old_ticket = h_ticket;
  ++h_ticket;
  cudaMemcpyToSymbol(ticket, &h_ticket, sizeof(h_ticket));
  int a = old_ticket; // BUG
  int h_ticket2 = 0;
  cudaMemcpyFromSymbol(&h_ticket2, ticket, sizeof(h_ticket2));
  ++h_ticket2;
  cudaMemcpyToSymbol(ticket, &h_ticket2, sizeof(h_ticket2));
  int b = h_ticket2; // BUG
  int h_ticket3 = 0;
  cudaMemcpyFromSymbol(&h_ticket3, ticket, sizeof(h_ticket3));
  const auto old_ticket2 = h_ticket3;
  --h_ticket3;
  cudaMemcpyToSymbol(ticket, &h_ticket3, sizeof(h_ticket3));
  int c = old_ticket2; // BUG
  int h_ticket4 = 0;
  cudaMemcpyFromSymbol(&h_ticket4, ticket, sizeof(h_ticket4));
  --h_ticket4;
  cudaMemcpyToSymbol(ticket, &h_ticket4, sizeof(h_ticket4));
  int d = h_ticket4; // BUG
  int h_ticket5 = 0;
  cudaMemcpyFromSymbol(&h_ticket5, ticket, sizeof(h_ticket5));
  ++h_ticket5;
  cudaMemcpyToSymbol(ticket, &h_ticket5, sizeof(h_ticket5)); // BUG
  short h_levels = 0;
  cudaMemcpyFromSymbol(&h_levels, levels, sizeof(h_levels), sizeof(levels[0]));
  const auto old_levels = h_levels;
  ++h_levels;
  cudaMemcpyToSymbol(levels, &h_levels, sizeof(h_levels), sizeof(levels[0]));
  int e = -old_levels; // BUG
  short h_levels2 = 0;
  cudaMemcpyFromSymbol(&h_levels2, levels, sizeof(h_levels2), 2 * sizeof(levels[0]));
  --h_levels2;
  cudaMemcpyToSymbol(levels, &h_levels2, sizeof(h_levels2), 2 * sizeof(levels[0]));
  int f = 2 * h_levels2; // BUG
  bool host_ok = a == 40 && b == 42 && c == 42 && d == 40 && e == -6 && f == 12;
  return host_ok && device_agrees() ? 0 : 1;
}
