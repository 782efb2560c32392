#pragma once
namespace physics {
struct Constants { float g; struct { float k, c; } spring; };
extern __constant__ Constants constants;
inline void setSpring(float k, float c) {
  Constants h_constants{};
  cudaMemcpyFromSymbol(&h_constants, constants, sizeof(h_constants));
  h_constants.spring.k = k; // BUG
  h_constants.spring.c = c; // BUG
  cudaMemcpyToSymbol(constants, &h_constants, sizeof(h_constants));
}
float stiffness();
float force(float x);
}
