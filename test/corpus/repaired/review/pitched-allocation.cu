// Two variables are results of one call, whose status is tested; then elements are set through the pointer.
__device__ float *d_image;
__device__ size_t d_pitch;
__device__ float d_out;
__global__ void pick(int y, int x) { d_out = ((float *)((char *)d_image + y * d_pitch))[x]; }

int main() {
  float *h_image = nullptr;
  size_t h_pitch = 0;
  if (cudaMallocPitch((void **)&h_image, &h_pitch, 4 * sizeof(float), 2) != cudaSuccess) return 2; // BUG
  cudaMemcpyToSymbol(d_image, &h_image, sizeof(h_image));
  cudaMemcpyToSymbol(d_pitch, &h_pitch, sizeof(h_pitch));
  for (int x = 0; x < 4; ++x) {
    const float h_image_value = 10 + x;
    cudaMemcpy(&h_image[h_pitch / sizeof(float) + x], &h_image_value, sizeof(h_image_value),
               cudaMemcpyDefault); // BUG
  }
  pick<<<1, 1>>>(1, 3);
  float out = 0;
  cudaMemcpyFromSymbol(&out, d_out, sizeof out);
  cudaFree(h_image); // BUG
  return out == 13 ? 0 : 1;
}
