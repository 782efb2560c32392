#pragma once
namespace physics {
struct Constants { float g; struct { float k, c; } spring; };
extern __constant__ Constants constants;
inline void setSpring(float k, float c) {
  decltype(constants.spring) h_constants_spring{};
  h_constants_spring.k = k; // BUG
  h_constants_spring.c = c; // BUG
  cudaMemcpyToSymbol(constants, &h_constants_spring, sizeof(h_constants_spring),
                     offsetof(Constants, spring));
}
float stiffness();
float force(float x);
}
