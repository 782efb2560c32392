// Wrong: the number of coefficients is passed where bytes are expected.
#include <cuda_runtime.h>
#include <cstdio>
#include <cstdlib>
#include <utility>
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

__constant__ double c_coefficients[16];

__global__ void horner(double* out, double x, int terms) {
    double y = 0.0;
    for (int i = terms - 1; i >= 0; --i) y = y * x + c_coefficients[i];
    *out = y;
}

class Polynomial {
public:
    explicit Polynomial(std::vector<double> c) : coefficients_(std::move(c)) {}
    double evaluate(double* scratch, double x) const {
        CHECK(cudaMemcpyToSymbol(c_coefficients, coefficients_.data(),
                                 coefficients_.size() * sizeof(c_coefficients[0]))); // BUG
        horner<<<1, 1>>>(scratch, x, int(coefficients_.size()));
        return readBack(scratch);
    }
private:
    std::vector<double> coefficients_;
};

int main() {
    double* scratch;
    CHECK(cudaMalloc(&scratch, sizeof(double)));
    const Polynomial p(std::vector<double>(8, 1.0));
    const double y = p.evaluate(scratch, 2.0);
    CHECK(cudaFree(scratch));
    return y == 255.0 ? 0 : 1;
}
