// A large field: the interior is set by a loop with bounds from members, then the halo cells are copied.
#include <vector>
constexpr int N = 32768;
__device__ float d_u[N + 2];

struct Domain {
  int first = 1, last = N;
  void init(float slope) const {
    std::vector<float> h_u(first <= last ? last + 1 : 0);
    for (int i = first; i <= last; ++i) h_u[i] = slope * i; // BUG
    if (first <= last) {
      cudaMemcpyToSymbol(d_u, h_u.data() + first, (last + 1 - first) * sizeof(h_u[0]),
                         first * sizeof(h_u[0]));
    }
    float h_u2 = 0;
    cudaMemcpyFromSymbol(&h_u2, d_u, sizeof(h_u2), last * sizeof(d_u[0]));
    cudaMemcpyToSymbol(d_u, &h_u2, sizeof(h_u2), (first - 1) * sizeof(d_u[0])); // BUG
    float h_u3 = 0;
    cudaMemcpyFromSymbol(&h_u3, d_u, sizeof(h_u3), first * sizeof(d_u[0]));
    cudaMemcpyToSymbol(d_u, &h_u3, sizeof(h_u3), (last + 1) * sizeof(d_u[0])); // BUG
  }
};

int main() {
  Domain().init(2);
  static float h[N + 2];
  cudaMemcpyFromSymbol(h, d_u, sizeof h);
  return h[0] == 2 * N && h[N + 1] == 2 && h[7] == 14 ? 0 : 1;
}
