// Functions and macros that nvcc declares before every file.
#include <sm_35_atomic_functions.h>
#include <sm_61_intrinsics.h>

#if __CUDACC__
__global__ void count(unsigned long *total, int *flag) {
  *total = __ldca(total) + __ldcg(total);
#ifdef __CUDACC_DEVICE_ATOMIC_BUILTINS__
  int old = __nv_atomic_load_n(flag, __NV_ATOMIC_RELAXED, __NV_THREAD_SCOPE_DEVICE);
  old += __nv_atomic_fetch_or(flag, 1, __NV_ATOMIC_ACQ_REL);
  __nv_atomic_store(flag, &old, __NV_ATOMIC_RELEASE);
  __nv_atomic_thread_fence(__NV_ATOMIC_SEQ_CST);
#endif
}
#endif
__device__ int level;

int main() {
  float sine, cosine;
  sincos(0.0f, &sine, &cosine);
  const int h_level = umin(1u, 2u) + llmax(1, 2);
  cudaMemcpyToSymbol(level, &h_level, sizeof(h_level)); // BUG
  return 0;
}
