// The array's name goes to a launcher that another file defines.
void scaleOnGpu(float *data, int n, float factor);
__device__ float d_signal[4] = {1, 2, 3, 4};

int main() {
  float *d_signal_ptr = nullptr;
  cudaGetSymbolAddress((void **)&d_signal_ptr, d_signal);
  scaleOnGpu(d_signal_ptr, 4, 2); // BUG
  float h[4] = {};
  cudaMemcpyFromSymbol(h, d_signal, sizeof h);
  return h[3] == 8 ? 0 : 1;
}
