// Correct: each object uploads a member table, but the table is the same for all; the seed is a kernel argument.
#include <cuda_runtime.h>
#include <cstdio>
#include <cstdlib>

inline void checkCuda(cudaError_t status, const char* what) {
    if (status == cudaSuccess) return;
    std::fprintf(stderr, "%s: %s\n", what, cudaGetErrorString(status));
    std::exit(2);
}
#define CUDA_TRY(expr) checkCuda((expr), #expr)

template <class T> T readBack(const T* src) {
    T value;
    CUDA_TRY(cudaMemcpy(&value, src, sizeof(T), cudaMemcpyDeviceToHost));
    return value;
}

__constant__ unsigned c_nibbleBits[16];
__global__ void countBits(unsigned* out, unsigned word, unsigned seed) {
    unsigned n = seed;
    for (; word; word >>= 4) n += c_nibbleBits[word & 15];
    *out = n;
}

class BitCounter {
public:
    explicit BitCounter(unsigned seed) : seed_(seed) {
        table_[0] = 0;
        for (int i = 1; i < 16; ++i) table_[i] = table_[i / 2] + (i & 1);
        CUDA_TRY(cudaMemcpyToSymbol(c_nibbleBits, table_, sizeof(table_)));
        CUDA_TRY(cudaMalloc(&out_, sizeof(unsigned)));
    }
    ~BitCounter() { cudaFree(out_); }
    unsigned onGpu(unsigned word) {
        countBits<<<1, 1>>>(out_, word, seed_);
        return readBack(out_);
    }
    unsigned onCpu(unsigned byte) const { return seed_ + table_[byte & 15] + table_[byte >> 4]; }
private:
    unsigned seed_, table_[16], *out_ = nullptr;
};

int main() {
    BitCounter header(0), payload(100);
    const bool ok = header.onGpu(0xf1) == header.onCpu(0xf1) && payload.onGpu(0x33) == 104;
    return ok ? 0 : 1;
}
