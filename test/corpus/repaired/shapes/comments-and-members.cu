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
  Shape h_shape{};
  h_shape.id /* inherited */ = 4; // BUG
  h_shape.sides = // BUG
      6;
  cudaMemcpyToSymbol(shape, &h_shape, sizeof(h_shape));
  cudaMemcpyToSymbol(shape, // BUG
             &area, /* one value */ sizeof area,
                 (reinterpret_cast<const char *>(&shape.area) - reinterpret_cast<const char *>(&shape)),
                 cudaMemcpyHostToDevice);
  cudaMalloc(&ok, sizeof result);
  const void *const h_handle = ok;
  cudaMemcpyToSymbol(static_cast<const void *>(&handle), &h_handle, sizeof(h_handle)); // BUG
  check<<<1, 1>>>(ok);
  cudaMemcpy(&result, ok, sizeof result, cudaMemcpyDeviceToHost);
  return result == 1 ? 0 : 1;
}
