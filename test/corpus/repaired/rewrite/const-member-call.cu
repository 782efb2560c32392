// Const member functions, operators and const reference parameters only read the object.
#include <algorithm>

struct Rect {
  int w, h;
  __host__ __device__ int area() const { return w * h; }
  __host__ __device__ int operator[](int i) const { return i ? h : w; }
  __host__ __device__ explicit operator bool() const { return w > 0; }
};
__device__ Rect rect;

__global__ void prepare() { rect.w = 3; rect.h = 4; }
__global__ void check(int *ok) { *ok = rect.area() == 12; }

static bool device_agrees() {
  int *ok = nullptr;
  if (cudaMallocManaged(&ok, sizeof *ok) != cudaSuccess) return false;
  *ok = 0;
  check<<<1, 1>>>(ok);
  return cudaDeviceSynchronize() == cudaSuccess && cudaGetLastError() == cudaSuccess && *ok == 1;
}

static int perimeter(const Rect &r) { return 2 * (r.w + r.h); }

int main() {
  prepare<<<1, 1>>>();
  cudaDeviceSynchronize();
  Rect h_rect{};
  cudaMemcpyFromSymbol(&h_rect, rect, sizeof(h_rect));
  int area = h_rect.area(); // BUG
  int height = h_rect[1]; // BUG
  int around = perimeter(h_rect); // BUG
  int longest = std::max(h_rect.w, h_rect.h); // BUG
  if (!h_rect) return 1; // BUG
  return area == 12 && height == 4 && around == 14 && longest == 4 && device_agrees() ? 0 : 1;
}
