// The number of hits sizes the vector and is then passed as bytes, so a quarter of them come back.
#include <numeric>
#include <vector>
#include <stdexcept>
inline void throwOnError(cudaError_t status, const char *what) {
  if (status != cudaSuccess) throw std::runtime_error(what);
}
#define GPU_TRY(call) throwOnError((call), #call)

constexpr int kCandidates = 128;
__device__ int d_hits[kCandidates];
__device__ unsigned d_hitCount;

__global__ void sieve(int divisor) {
  const int candidate = threadIdx.x + 1;
  if (candidate % divisor == 0) d_hits[atomicAdd(&d_hitCount, 1u)] = candidate;
}

class Sieve {
 public:
  void run(int divisor) {
    hitCount_ = 0;
    GPU_TRY(cudaMemcpyToSymbol(d_hitCount, &hitCount_, sizeof hitCount_));
    sieve<<<1, kCandidates>>>(divisor);
    GPU_TRY(cudaMemcpyFromSymbol(&hitCount_, d_hitCount, sizeof hitCount_));
  }
  std::vector<int> hits() const {
    std::vector<int> hits(hitCount_);
    GPU_TRY(cudaMemcpyFromSymbol(hits.data(), d_hits, hitCount_ * sizeof(d_hits[0]))); // BUG
    return hits;
  }

 private:
  unsigned hitCount_ = 0;
};

int main() {
  Sieve sieve;
  sieve.run(16);
  const std::vector<int> hits = sieve.hits();
  return std::accumulate(hits.begin(), hits.end(), 0) == 576 ? 0 : 1;
}
