// nvcc: -rdc=true
#include "physics.cuh"
namespace physics {
__constant__ Constants constants;
__device__ float result;
__global__ void evaluate(float x) { result = constants.g + constants.spring.k * x + constants.spring.c; }
float stiffness() {
  float h_constants_k = 0;
  cudaMemcpyFromSymbol(&h_constants_k, constants, sizeof(h_constants_k),
                       offsetof(Constants, spring) + offsetof(decltype(constants.spring), k));
  return h_constants_k;
} // BUG
float force(float x) {
  evaluate<<<1, 1>>>(x);
  cudaDeviceSynchronize();
  float h_result = 0;
  cudaMemcpyFromSymbol(&h_result, result, sizeof(h_result));
  return h_result; // BUG
}
}
