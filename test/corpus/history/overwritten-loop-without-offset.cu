// Wrong: every light is uploaded to slot 0, because the offset is missing.
#include <cuda_runtime.h>
#include <cstdio>
#include <cstdlib>
#include <vector>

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

struct Light { float position, power; };
__constant__ Light c_lights[8];

__global__ void illuminate(float* out, int lights) {
    float sum = 0.f;
    for (int i = 0; i < lights; ++i) sum += c_lights[i].power;
    out[threadIdx.x] = sum;
}

struct Scene {
    std::vector<Light> lights;
    void upload() const {
        for (size_t i = 0; i < lights.size(); ++i)
            CHECK(cudaMemcpyToSymbol(c_lights, &lights[i], sizeof(Light))); // BUG
    }
};

int main() {
    float* out;
    CHECK(cudaMalloc(&out, 32 * sizeof(float)));
    Scene scene;
    scene.lights = {{0.f, 1.f}, {5.f, 2.f}, {9.f, 4.f}};
    scene.upload();
    illuminate<<<1, 32>>>(out, int(scene.lights.size()));
    const float brightness = readBack(out);
    CHECK(cudaFree(out));
    return brightness == 7.f ? 0 : 1;
}
