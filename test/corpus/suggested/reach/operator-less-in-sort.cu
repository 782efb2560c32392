// std::sort calls a __host__ __device__ operator that reads a constant.
#include <algorithm>
__constant__ int c_axis;

struct Point { float x[2]; };
__host__ __device__ inline bool operator<(const Point &a, const Point &b) {
#ifdef __CUDA_ARCH__
  return a.x[c_axis] < b.x[c_axis]; // BUG
#else
  int h_axis = 0;
  cudaMemcpyFromSymbol(&h_axis, c_axis, sizeof(h_axis));
  return a.x[h_axis] < b.x[h_axis]; // BUG
#endif
}

int main() {
  const int axis = 1;
  cudaMemcpyToSymbol(c_axis, &axis, sizeof axis);
  Point points[2] = {{{0, 5}}, {{1, 2}}};
  std::sort(points, points + 2);
  return points[0].x[1] == 2 ? 0 : 1;
}
