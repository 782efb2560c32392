// A large field: the interior is set by a loop with bounds from members, then the halo cells are copied.
#include <vector>
constexpr int N = 32768;
__device__ float d_u[N + 2];

// readSymbol() copies a part of a device variable to the host.
template <class S, class T>
static T readSymbol(const S &symbol, const T &part) {
  const size_t offset = (const char *)&part - (const char *)&symbol;
  T value{};
  cudaMemcpyFromSymbol((void *)&value, (const void *)&symbol, sizeof(value), offset);
  return value;
}

// writeSymbol() sets a part of a device variable.
template <class S, class T>
static T writeSymbol(S &symbol, T &part, std::decay_t<T> value) {
  const size_t offset = (const char *)&part - (const char *)&symbol;
  cudaMemcpyToSymbol((const void *)&symbol, (void *)&value, sizeof(value), offset);
  return value;
}

struct Domain {
  int first = 1, last = N;
  void init(float slope) const {
    std::vector<float> h_u(first < (last + 1) ? (last + 1) : 0);
    for (int i = first; i <= last; ++i) h_u[i] = slope * i; // BUG
    if (first < (last + 1)) {
      cudaMemcpyToSymbol(d_u, h_u.data() + first, ((last + 1) - first) * sizeof(h_u[0]),
                         first * sizeof(h_u[0]));
    }
    writeSymbol(d_u, d_u[first - 1], readSymbol(d_u, d_u[last])); // BUG
    writeSymbol(d_u, d_u[last + 1], readSymbol(d_u, d_u[first])); // BUG
  }
};

int main() {
  Domain().init(2);
  static float h[N + 2];
  cudaMemcpyFromSymbol(h, d_u, sizeof h);
  return h[0] == 2 * N && h[N + 1] == 2 && h[7] == 14 ? 0 : 1;
}
