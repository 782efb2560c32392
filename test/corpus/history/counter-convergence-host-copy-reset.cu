// Wrong: each sweep resets only the host's "changed", so the device count never returns to zero.
#include <cuda_runtime.h>
#include <cstdio>
#include <cstdlib>

inline void checkCuda(cudaError_t status, const char* what) {
    if (status == cudaSuccess) return;
    std::fprintf(stderr, "%s: %s\n", what, cudaGetErrorString(status));
    std::exit(2);
}
#define CUDA_TRY(expr) checkCuda((expr), #expr)

__device__ int d_changed;

__global__ void relaxLabels(int* labels) {
    if (labels[threadIdx.x] > 0) {
        --labels[threadIdx.x];
        atomicAdd(&d_changed, 1);
    }
}

static int sweepUntilStable(int* labels, int n, int maxSweeps) {
    int changed = 0, sweeps = 0;
    CUDA_TRY(cudaMemcpyToSymbol(d_changed, &changed, sizeof(int)));
    do {
        changed = 0;
        relaxLabels<<<1, n>>>(labels); // BUG
        CUDA_TRY(cudaMemcpyFromSymbol(&changed, d_changed, sizeof(int)));
        ++sweeps;
    } while (changed != 0 && sweeps < maxSweeps);
    return sweeps;
}

int main() {
    const int initial[4] = {0, 1, 3, 2};
    int* labels;
    CUDA_TRY(cudaMalloc(&labels, sizeof(initial)));
    CUDA_TRY(cudaMemcpy(labels, initial, sizeof(initial), cudaMemcpyHostToDevice));
    const int sweeps = sweepUntilStable(labels, 4, 100);
    CUDA_TRY(cudaFree(labels));
    return sweeps == 4 ? 0 : 1;
}
