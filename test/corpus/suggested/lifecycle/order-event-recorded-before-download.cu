// The host waits for an event, but that event was recorded ahead of the work and the download.
__device__ unsigned numContacts;
__global__ void collide() {
  for (int i = 0; i < 300; ++i) __nanosleep(1000000);
  numContacts = 17;
}

class Broadphase {
  cudaStream_t stream_;
  cudaEvent_t started_;
  unsigned *count_;
 public:
  Broadphase() {
    cudaStreamCreate(&stream_);
    cudaEventCreate(&started_);
    cudaHostAlloc(&count_, sizeof *count_, cudaHostAllocDefault);
    *count_ = 0;
  }
  ~Broadphase() { cudaStreamSynchronize(stream_); cudaFreeHost(count_); }
  void update() {
    cudaEventRecord(started_, stream_);
    collide<<<1, 1, 0, stream_>>>();
    cudaMemcpyFromSymbolAsync(count_, numContacts, sizeof *count_, 0, cudaMemcpyDeviceToHost, stream_); // BUG
  }
  unsigned contacts() const {
   cudaEventSynchronize(started_);
   cudaDeviceSynchronize();
   return *count_;
  }
};

int main() {
  Broadphase phase;
  phase.update();
  return phase.contacts() == 17 ? 0 : 1;
}
