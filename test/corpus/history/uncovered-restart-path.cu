// Wrong: a fresh start uploads the decay rate, but resuming from a checkpoint does not.
#include <cuda_runtime.h>
#include <cstdio>
#include <cstdlib>

#define CHECK(call) do { \
    cudaError_t err_ = (call); \
    if (err_ != cudaSuccess) { \
        std::fprintf(stderr, "%s:%d: %s\n", __FILE__, __LINE__, cudaGetErrorString(err_)); \
        std::exit(2); \
    } \
} while (0)

template <class T> T readBack(const T* src) {
    T value;
    CHECK(cudaMemcpy(&value, src, sizeof(T), cudaMemcpyDeviceToHost));
    return value;
}

__constant__ float c_rate;
__global__ void decay(float* u) { *u -= c_rate * *u; }

class Solver {
public:
    explicit Solver(float rate) : rate_(rate) { CHECK(cudaMalloc(&u_, sizeof(float))); }
    ~Solver() { cudaFree(u_); }
    float start(int steps) {
        const float initial = 64.f;
        CHECK(cudaMemcpy(u_, &initial, sizeof(float), cudaMemcpyHostToDevice));
        CHECK(cudaMemcpyToSymbol(c_rate, &rate_, sizeof(float)));
        for (int i = 0; i < steps; ++i) decay<<<1, 1>>>(u_);
        return readBack(u_);
    }
    float resume(float saved, int steps) {
        CHECK(cudaMemcpy(u_, &saved, sizeof(float), cudaMemcpyHostToDevice));
        for (int i = 0; i < steps; ++i) decay<<<1, 1>>>(u_); // BUG
        return readBack(u_);
    }
private:
    float rate_;
    float* u_ = nullptr;
};

int main(int argc, char**) {
    const bool fromScratch = argc > 1;
    Solver solver(0.5f);
    const float u = fromScratch ? solver.start(4) : solver.resume(16.f, 2);
    return u == 4.f ? 0 : 1;
}
