// An upload is queued behind slow work in one stream; an event is recorded, but the reader's stream never waits for it.
__device__ float learningRate;
__global__ void backward() { for (int i = 0; i < 300; ++i) __nanosleep(1000000); }
__global__ void update(float *w) { *w = 1.f - learningRate; }

int main() {
  cudaFuncAttributes attributes;
  cudaFuncGetAttributes(&attributes, update); // loads the kernel now
  cudaStream_t producer, consumer;
  cudaEvent_t uploaded;
  cudaStreamCreate(&producer);
  cudaStreamCreate(&consumer);
  cudaEventCreate(&uploaded);
  float *rate, *w, got = 0;
  cudaMallocHost(&rate, sizeof *rate);
  cudaMalloc(&w, sizeof got);
  *rate = 0.25f;
  backward<<<1, 1, 0, producer>>>();
  cudaMemcpyToSymbolAsync(learningRate, rate, sizeof *rate, 0, cudaMemcpyHostToDevice, producer); // BUG
  cudaEventRecord(uploaded, producer);
  cudaStreamSynchronize(producer);
  update<<<1, 1, 0, consumer>>>(w);
  cudaDeviceSynchronize();
  cudaMemcpy(&got, w, sizeof got, cudaMemcpyDeviceToHost);
  return got == 0.75f ? 0 : 1;
}
