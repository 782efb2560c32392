// Built-in vector types are read and written whole, by component and from a braced list.
__constant__ float3 gravity = {0.f, -9.f, 0.f};
__device__ int4 box = {1, 2, 3, 4};
__device__ float3 points[2];

__global__ void check(int *ok) { *ok = gravity.y == -9.f && gravity.z == 2.f && box.x == 5 && box.w == 9 && points[1].y == 2.f && points[0].y == -9.f; }

static bool device_agrees() {
  int *ok = nullptr;
  if (cudaMallocManaged(&ok, sizeof *ok) != cudaSuccess) return false;
  *ok = 0;
  check<<<1, 1>>>(ok);
  return cudaDeviceSynchronize() == cudaSuccess && cudaGetLastError() == cudaSuccess && *ok == 1;
}

static int volume(int4 b) { return b.x * b.y * b.z * b.w; }

int main() {
  int4 h_box{};
  cudaMemcpyFromSymbol(&h_box, box, sizeof(h_box));
  int before = volume(h_box); // BUG
  float3 h_gravity{};
  cudaMemcpyFromSymbol(&h_gravity, gravity, sizeof(h_gravity));
  h_gravity.z = 2; // BUG
  cudaMemcpyToSymbol(gravity, &h_gravity, sizeof(h_gravity));
  h_box = {5, 6, 7, 8}; // BUG
  h_box.w++; // BUG
  cudaMemcpyToSymbol(box, &h_box, sizeof(h_box));
  float3 h_points[2]{};
  h_points[1] = make_float3(1, 2, 3); // BUG
  h_points[0] = h_gravity; // BUG
  cudaMemcpyToSymbol(points, h_points, sizeof(h_points));
  return before == 24 && device_agrees() ? 0 : 1;
}
