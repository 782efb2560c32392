// The vector object is uploaded in place of its elements.
#include <vector>
__constant__ float c_knots[4];
__device__ float d_out;
__global__ void look() { d_out = c_knots[1]; }

static void setKnots(const std::vector<float> &knots) {
  cudaMemcpyToSymbol(c_knots, knots.data(),
                     knots.size() * sizeof(float)); // BUG
}

int main() {
  setKnots({0, 0.5f, 0.75f, 1});
  look<<<1, 1>>>();
  float out = 0;
  cudaMemcpyFromSymbol(&out, d_out, sizeof out);
  return out == 0.5f ? 0 : 1;
}
