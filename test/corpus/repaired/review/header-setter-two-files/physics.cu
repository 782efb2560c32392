// nvcc: -rdc=true
#include "physics.cuh"
namespace physics {
__constant__ Constants constants;
__device__ float result;
__global__ void evaluate(float x) { result = constants.g + constants.spring.k * x + constants.spring.c; }
float stiffness() {
  float h_k = 0;
  cudaMemcpyFromSymbol(&h_k, constants, sizeof(h_k),
                       offsetof(Constants, spring) + offsetof(decltype(constants.spring), k));
  return h_k;
} // BUG
float force(float x) {
  evaluate<<<1, 1>>>(x);
  cudaDeviceSynchronize();
  float h_result = 0;
  cudaMemcpyFromSymbol(&h_result, result, sizeof(h_result));
  return h_result; // BUG
}
}
