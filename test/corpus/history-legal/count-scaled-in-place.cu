// Correct: first and count arrive as elements and are converted to bytes in place before the copy.
#include <cuda_runtime.h>
#include <cstdio>
#include <cstdlib>
#include <vector>

inline void checkCuda(cudaError_t status, const char* what) {
    if (status == cudaSuccess) return;
    std::fprintf(stderr, "%s: %s\n", what, cudaGetErrorString(status));
    std::exit(2);
}
#define CUDA_TRY(expr) checkCuda((expr), #expr)

constexpr int kBins = 32;
__device__ unsigned d_histogram[kBins];
__global__ void fillHistogram() { d_histogram[threadIdx.x] = 1000u * threadIdx.x; }

template <class T> void toByteRange(size_t& first, size_t& count) {
    first *= sizeof(T);
    count *= sizeof(T);
}

std::vector<unsigned> readBins(size_t first, size_t count) {
    std::vector<unsigned> bins(count);
    toByteRange<unsigned>(first, count);
    CUDA_TRY(cudaMemcpyFromSymbol(bins.data(), d_histogram, count, first));
    return bins;
}

int main() {
    fillHistogram<<<1, kBins>>>();
    CUDA_TRY(cudaGetLastError());
    const std::vector<unsigned> bins = readBins(5, 10);
    for (size_t i = 0; i < bins.size(); ++i)
        if (bins[i] != 1000u * (5 + i)) return 1;
    return 0;
}
