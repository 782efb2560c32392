// The array's name goes to a launcher that another file defines.
void scaleOnGpu(float *data, int n, float factor);
__device__ float d_signal[4] = {1, 2, 3, 4};

int main() {
  float *dev_signal = nullptr;
  cudaGetSymbolAddress(reinterpret_cast<void **>(&dev_signal), d_signal);
  scaleOnGpu(dev_signal, 4, 2); // BUG
  float h[4] = {};
  cudaMemcpyFromSymbol(h, d_signal, sizeof h);
  return h[3] == 8 ? 0 : 1;
}
