// The current-buffer pointer is aimed at one of two static buffers.
__device__ float d_front[4], d_back[4];
__device__ float *d_current;
__global__ void paint(float v) { d_current[threadIdx.x] = v; }

static void select(bool back) {
  float *d_back_ptr = nullptr;
  cudaGetSymbolAddress((void **)&d_back_ptr, d_back);
  float *d_front_ptr = nullptr;
  cudaGetSymbolAddress((void **)&d_front_ptr, d_front);
  float *const h_current = back ? d_back_ptr : d_front_ptr;
  cudaMemcpyToSymbol(d_current, &h_current, sizeof(h_current)); // BUG
}

int main() {
  select(true);
  paint<<<1, 4>>>(3);
  float h[4] = {};
  cudaMemcpyFromSymbol(h, d_back, sizeof h);
  return h[2] == 3 ? 0 : 1;
}
