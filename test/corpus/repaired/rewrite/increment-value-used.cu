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
  int a = h_ticket++; // BUG
  int b = ++h_ticket; // BUG
  int c = h_ticket--; // BUG
  int d = --h_ticket; // BUG
  h_ticket++; // BUG
  cudaMemcpyToSymbol(ticket, &h_ticket, sizeof(h_ticket));
  short h_levels[3]{};
  cudaMemcpyFromSymbol(h_levels, levels, sizeof(h_levels));
  int e = -h_levels[1]++; // BUG
  int f = 2 * --h_levels[2]; // BUG
  cudaMemcpyToSymbol(levels, h_levels, sizeof(h_levels));
  bool host_ok = a == 40 && b == 42 && c == 42 && d == 40 && e == -6 && f == 12;
  return host_ok && device_agrees() ? 0 : 1;
}
