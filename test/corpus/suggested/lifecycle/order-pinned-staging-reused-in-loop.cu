// One pinned staging word is refilled for each frame while earlier uploads are still queued.
__constant__ int frameNo;
__global__ void render(int *film) {
  for (int i = 0; i < 100; ++i) __nanosleep(1000000);
  *film = frameNo;
}

int main() {
  const int frames = 4;
  int *staging, *film, got[frames];
  cudaMallocHost(&staging, sizeof *staging);
  cudaMalloc(&film, sizeof got);
  cudaStream_t queue;
  cudaStreamCreate(&queue);
  for (int f = 0; f < frames; ++f) {
    cudaStreamSynchronize(queue);
    *staging = 100 + f;
    cudaMemcpyToSymbolAsync(frameNo, staging, sizeof *staging, 0, cudaMemcpyHostToDevice, queue); // BUG
    render<<<1, 1, 0, queue>>>(film + f);
  }
  cudaStreamSynchronize(queue);
  cudaMemcpy(got, film, sizeof got, cudaMemcpyDeviceToHost);
  for (int f = 0; f < frames; ++f)
    if (got[f] != 100 + f) return 1;
  return 0;
}
