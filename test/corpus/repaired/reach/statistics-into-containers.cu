// Results are read into standard containers through forwarding functions.
#include <map>
#include <optional>
#include <string>
#include <vector>
__device__ int d_hits, d_misses, d_evictions;
__global__ void run() { d_hits = 3; d_misses = 4; d_evictions = 5; }
struct Sample { int step, value; Sample(int s, int v) : step(s), value(v) {} };

int main() {
  run<<<1, 1>>>();
  cudaDeviceSynchronize();
  std::map<std::string, int> stats;
  int h_hits = 0;
  cudaMemcpyFromSymbol(&h_hits, d_hits, sizeof(h_hits));
  stats.emplace("hits", h_hits); // BUG
  std::vector<Sample> history;
  int h_misses = 0;
  cudaMemcpyFromSymbol(&h_misses, d_misses, sizeof(h_misses));
  history.emplace_back(0, h_misses); // BUG
  std::vector<std::pair<std::string, int>> rows;
  int h_evictions = 0;
  cudaMemcpyFromSymbol(&h_evictions, d_evictions, sizeof(h_evictions));
  rows.push_back({"evictions", h_evictions}); // BUG
  return stats["hits"] == 3 && history[0].value == 4 && rows[0].second == 5 ? 0 : 1;
}
