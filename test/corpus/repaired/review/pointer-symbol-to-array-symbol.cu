// The current-buffer pointer is aimed at one of two static buffers.
__device__ float d_front[4], d_back[4];
__device__ float *d_current;
__global__ void paint(float v) { d_current[threadIdx.x] = v; }

// addressOfSymbol() gives the device's address of a variable.
template <class T>
static T *addressOfSymbol(T &symbol) {
  void *address = nullptr;
  cudaGetSymbolAddress(&address, (const void *)&symbol);
  return static_cast<T *>(address);
}

static void select(bool back) {
  float *const h_current = back ? (*addressOfSymbol(d_back)) :
      (*addressOfSymbol(d_front));
  cudaMemcpyToSymbol(d_current, &h_current, sizeof(h_current)); // BUG
}

int main() {
  select(true);
  paint<<<1, 4>>>(3);
  float h[4] = {};
  cudaMemcpyFromSymbol(h, d_back, sizeof h);
  return h[2] == 3 ? 0 : 1;
}
