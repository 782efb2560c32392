// A launch helper packs its arguments for cudaLaunchKernel.
__device__ float d_y[4];
__global__ void set(float *y, float v) { y[threadIdx.x] = v; }

template <class... P, class... A> cudaError_t launch(void (*kernel)(P...), int threads, A... a) {
  void *args[] = {static_cast<void *>(&a)...};
  return cudaLaunchKernel(reinterpret_cast<const void *>(kernel), dim3(1), dim3(threads), args, 0, nullptr);
}

int main() {
  float *d_y_ptr = nullptr;
  cudaGetSymbolAddress((void **)&d_y_ptr, d_y);
  launch(set, 4, d_y_ptr, 2.5f); // BUG
  float h[4] = {};
  cudaMemcpyFromSymbol(h, d_y, sizeof h);
  return h[0] == 2.5f ? 0 : 1;
}
