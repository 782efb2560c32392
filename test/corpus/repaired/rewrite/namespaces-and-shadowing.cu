// Variables share one name across namespaces, and a local hides it and the name of their type.
namespace physics {
struct Unit { int n; };
__device__ int scale = 2;
__device__ Unit unit = {5};
}
namespace render { inline namespace v2 {
__device__ double scale = 0.5;
} }
namespace {
__device__ int scale = 9;
}
namespace gfx = render;

__global__ void check(int *ok) { *ok = physics::scale == 20 && render::scale == 1.5 && ::scale == 4 && physics::unit.n == 5; }

static bool device_agrees() {
  int *ok = nullptr;
  if (cudaMallocManaged(&ok, sizeof *ok) != cudaSuccess) return false;
  *ok = 0;
  check<<<1, 1>>>(ok);
  return cudaDeviceSynchronize() == cudaSuccess && cudaGetLastError() == cudaSuccess && *ok == 1;
}

int main() {
  int scale = 4, Unit = 0;
  int h_scale = 0;
  cudaMemcpyFromSymbol(&h_scale, physics::scale, sizeof(h_scale));
  h_scale *= 10;
  cudaMemcpyToSymbol(physics::scale, &h_scale, sizeof(h_scale)); // BUG
  double h_scale2 = 0;
  cudaMemcpyFromSymbol(&h_scale2, gfx::scale, sizeof(h_scale2));
  h_scale2 += 1;
  cudaMemcpyToSymbol(gfx::scale, &h_scale2, sizeof(h_scale2)); // BUG
  cudaMemcpyToSymbol(::scale, &scale, sizeof(scale)); // BUG
  scale = 100;
  using physics::unit;
  physics::Unit h_unit{};
  cudaMemcpyFromSymbol(&h_unit, unit, sizeof(h_unit));
  auto copy = h_unit; // BUG
  return scale == 100 && Unit == 0 && copy.n == 5 && device_agrees() ? 0 : 1;
}
