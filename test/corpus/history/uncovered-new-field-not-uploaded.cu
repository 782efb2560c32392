// Wrong: the struct is uploaded field by field, and the later field "drag" was left out.
#include <cuda_runtime.h>
#include <cstdio>
#include <cstdlib>
#include <cstddef>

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

struct Physics { float dt; float gravity; float drag; };
__constant__ Physics c_physics;

__global__ void integrate(float* v) {
    v[threadIdx.x] = (v[threadIdx.x] + c_physics.gravity * c_physics.dt) * c_physics.drag; // BUG
}

class World {
public:
    World() {
        CUDA_TRY(cudaMalloc(&v_, 32 * sizeof(float)));
        CUDA_TRY(cudaMemset(v_, 0, 32 * sizeof(float)));
    }
    ~World() { cudaFree(v_); }
    void configure(const Physics& p) {
        CUDA_TRY(cudaMemcpyToSymbol(c_physics, &p.dt, sizeof(float), offsetof(Physics, dt)));
        CUDA_TRY(cudaMemcpyToSymbol(c_physics, &p.gravity, sizeof(float), offsetof(Physics, gravity)));
    }
    float step() {
        integrate<<<1, 32>>>(v_);
        return readBack(v_);
    }
private:
    float* v_ = nullptr;
};

int main() {
    World world;
    world.configure({0.5f, 8.f, 0.75f});
    return world.step() == 3.f ? 0 : 1;
}
