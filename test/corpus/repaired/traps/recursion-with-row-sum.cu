// A recursive walk down a chain; each level sums one row of a 64 KiB matrix.
#include <array>
#include <vector>
constexpr int N = 256;
__device__ unsigned char d_adjacent[N][N];
__global__ void chain() { if (threadIdx.x + 1 < N) d_adjacent[threadIdx.x][threadIdx.x + 1] = 1; }

static int edgesFrom(int u) {
  int degree = 0;
  std::vector<std::array<unsigned char, N>> h_adjacent(N);
  cudaMemcpyFromSymbol(h_adjacent.data(), d_adjacent, sizeof(d_adjacent));
  for (int v = 0; v < N; ++v)
    degree += h_adjacent[u][v]; // BUG
  return degree == 0 ? 0 : degree + edgesFrom(u + 1);
}

int main() {
  chain<<<1, N>>>();
  cudaDeviceSynchronize();
  return edgesFrom(0) == N - 1 ? 0 : 1;
}
