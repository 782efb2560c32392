// C++17 declarations: structured bindings, if and switch with an initialiser, a default member initialiser.
struct Range { int lo, hi; };
__device__ Range d_range = {2, 9};
__device__ int d_mode = 1;
__global__ void widen() { --d_range.lo; ++d_range.hi; ++d_mode; }

// readSymbol() copies a device variable to the host.
template <class T>
static T readSymbol(const T &symbol) {
  T value{};
  cudaMemcpyFromSymbol((void *)&value, (const void *)&symbol, sizeof(value));
  return value;
}

struct Report {
  int mode = readSymbol(d_mode);
}; // BUG

int main() {
  Range h_range{};
  cudaMemcpyFromSymbol(&h_range, d_range, sizeof(h_range));
  const auto [lo, hi] = h_range; // BUG
  {
    auto &[first, last] = h_range; // BUG
    last += first;
  }
  cudaMemcpyToSymbol(d_range, &h_range, sizeof(h_range));
  if (widen<<<1, 1>>>(), cudaDeviceSynchronize(); readSymbol(d_range).hi != 12) return 2; // BUG
  int h_mode = 0;
  cudaMemcpyFromSymbol(&h_mode, d_mode, sizeof(h_mode));
  switch (const int span = hi - lo; h_mode * span) { // BUG
  case 14: return Report{}.mode == 2 ? 0 : 4;
  default: return 3;
  }
}
