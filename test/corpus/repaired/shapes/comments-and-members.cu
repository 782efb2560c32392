// Comments survive, and so do members that offsetof cannot name.
struct Base { int id; };
struct Shape : Base {
  union { float radius; int sides; };
  double area;
};
__device__ Shape shape;
__device__ const void *handle;

__global__ void check(int *ok) { *ok = shape.id == 4 && shape.sides == 6 && shape.area == 1.5 && handle == ok; }

int main() {
  int *ok = nullptr, result = 0;
  const double area = 1.5;
  const int h_id = 4;
  /* inherited */ cudaMemcpyToSymbol(shape, &h_id, sizeof(h_id), (reinterpret_cast<const char *>(&shape.id) - reinterpret_cast<const char *>(&shape))); // BUG
  const int h_sides = 6;
  // BUG
  cudaMemcpyToSymbol(shape, &h_sides, sizeof(h_sides), (reinterpret_cast<const char *>(&shape.sides) - reinterpret_cast<const char *>(&shape)));
  cudaMemcpyToSymbol(shape, // BUG
             &area, /* one value */ sizeof area, (reinterpret_cast<const char *>(&shape.area) - reinterpret_cast<const char *>(&shape)), cudaMemcpyHostToDevice);
  cudaMalloc(&ok, sizeof result);
  const void *const h_handle = ok;
  cudaMemcpyToSymbol(static_cast<const void *>(&handle), &h_handle, sizeof(h_handle)); // BUG
  check<<<1, 1>>>(ok);
  cudaMemcpy(&result, ok, sizeof result, cudaMemcpyDeviceToHost);
  return result == 1 ? 0 : 1;
}
