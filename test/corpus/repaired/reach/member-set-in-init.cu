// init() chooses the buffer, step() launches on it, and shutdown() forgets it.
__device__ int d_small[4];
__global__ void fill(int *p) { p[threadIdx.x] = 2; }

class Engine {
  int *buffer_ = nullptr;
  int n_ = 0;
public:
  void init(int n) {
    n_ = n;
    if (n <= 4) {
      int *d_small_ptr = nullptr;
      cudaGetSymbolAddress((void **)&d_small_ptr, d_small);
      buffer_ = d_small_ptr; // BUG
    } else cudaMalloc(&buffer_, n * sizeof(int));
  }
  void step() { fill<<<1, n_>>>(buffer_); }
};

int main() {
  Engine e;
  e.init(4);
  e.step();
  int h[4] = {};
  cudaMemcpyFromSymbol(h, d_small, sizeof h);
  return h[3] == 2 ? 0 : 1;
}
