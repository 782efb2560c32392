// Loop, logging and clamp macros of the kind that research code collects.
#include <cstdio>
#define FOR(i, n) for (int i = 0; i < (n); ++i)
#define LOG(level, ...) do { if ((level) <= verbosity) std::printf(__VA_ARGS__); } while (0)
#define MAX(a, b) ((a) > (b) ? (a) : (b))
static int verbosity = 0;
__device__ int d_load[4];
__device__ int d_cursor;
__global__ void grow() { d_load[threadIdx.x] *= 2; }

int main() {
  int h_load[4]{};
  FOR(i, 4) h_load[i] = i + 1; // BUG
  cudaMemcpyToSymbol(d_load, h_load, 4 * sizeof(h_load[0]));
  grow<<<1, 4>>>();
  cudaDeviceSynchronize();
  int peak = 0;
  cudaMemcpyFromSymbol(h_load, d_load, sizeof(h_load));
  FOR(i, 4) peak = MAX(peak, h_load[i]); // BUG
  int h_cursor = 0;
  cudaMemcpyFromSymbol(&h_cursor, d_cursor, sizeof(h_cursor));
  LOG(1, "skipped %d\n", h_cursor++); // BUG
  LOG(0, "printed %d\n", h_cursor++); // BUG
  cudaMemcpyToSymbol(d_cursor, &h_cursor, sizeof(h_cursor));
  int cursor = 0;
  cudaMemcpyFromSymbol(&cursor, d_cursor, sizeof cursor);
  return peak == 8 && cursor == 1 ? 0 : 1;
}
