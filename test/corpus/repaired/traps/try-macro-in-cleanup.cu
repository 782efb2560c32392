// C style: one status variable, one exit. The failure must survive the cleanup code.
#define TRY(call) do { err = (call); if (err != cudaSuccess) goto cleanup; } while (0)
__device__ int d_busy = 1;
__global__ void work(float *p) { p[0] = d_busy; }

static cudaError_t run(size_t bytes) {
  cudaError_t err = cudaSuccess;
  float *buf = NULL;
  TRY(cudaMalloc((void **)&buf, bytes));
  work<<<1, 1>>>(buf);
  TRY(cudaDeviceSynchronize());
cleanup:
  cudaFree(buf);
  const int h_busy = 0;
  cudaMemcpyToSymbol(d_busy, &h_busy, sizeof(h_busy)); // BUG
  return err;
}

int main(void) {
  int busy = 1;
  cudaError_t tooBig = run((size_t)1 << 50);
  cudaMemcpyFromSymbol(&busy, d_busy, sizeof busy);
  return !(tooBig == cudaErrorMemoryAllocation && busy == 0);
}
