// std::sort calls a __host__ __device__ operator that reads a constant.
#include <algorithm>
__constant__ int c_axis;

struct Point { float x[2]; };

// readSymbol() copies a device variable to the host.
template <class T>
static T readSymbol(const T &symbol) {
  T value{};
  cudaMemcpyFromSymbol((void *)&value, (const void *)&symbol, sizeof(value));
  return value;
}

__host__ __device__ inline bool operator<(const Point &a, const Point &b) {
#ifdef __CUDA_ARCH__
  return a.x[c_axis] < b.x[c_axis]; // BUG
#else
  return a.x[readSymbol(c_axis)] < b.x[readSymbol(c_axis)]; // BUG
#endif
}

int main() {
  const int axis = 1;
  cudaMemcpyToSymbol(c_axis, &axis, sizeof axis);
  Point points[2] = {{{0, 5}}, {{1, 2}}};
  std::sort(points, points + 2);
  return points[0].x[1] == 2 ? 0 : 1;
}
