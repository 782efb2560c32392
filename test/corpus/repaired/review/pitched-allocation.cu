// Two variables are results of one call, whose status is tested; then elements are set through the pointer.
__device__ float *d_image;
__device__ size_t d_pitch;
__device__ float d_out;
__global__ void pick(int y, int x) { d_out = ((float *)((char *)d_image + y * d_pitch))[x]; }

// readSymbol() copies a device variable to the host.
template <class T>
static T readSymbol(const T &symbol) {
  T value{};
  cudaMemcpyFromSymbol((void *)&value, (const void *)&symbol, sizeof(value));
  return value;
}

// writeDevice() sets an object in device memory.
template <class T>
static T writeDevice(T &object, std::decay_t<T> value) {
  cudaMemcpy((void *)&object, (void *)&value, sizeof(value), cudaMemcpyDefault);
  return value;
}

int main() {
  float *h_image = nullptr;
  size_t h_pitch = 0;
  auto status = cudaMallocPitch((void **)&h_image, &h_pitch, 4 * sizeof(float), 2);
  cudaMemcpyToSymbol(d_image, &h_image, sizeof(h_image));
  cudaMemcpyToSymbol(d_pitch, &h_pitch, sizeof(h_pitch));
  if (status != cudaSuccess) return 2; // BUG
  for (int x = 0; x < 4; ++x)
    writeDevice(readSymbol(d_image)[readSymbol(d_pitch) / sizeof(float) + x], 10 + x); // BUG
  pick<<<1, 1>>>(1, 3);
  float out = 0;
  cudaMemcpyFromSymbol(&out, d_out, sizeof out);
  cudaFree(readSymbol(d_image)); // BUG
  return out == 13 ? 0 : 1;
}
