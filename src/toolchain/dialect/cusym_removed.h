// Includes the runtime's interface, with the parts that later toolkits removed.
// The functions are templates, so that a project may define its own.
#ifndef CUSYM_REMOVED_H
#define CUSYM_REMOVED_H
#pragma clang system_header

#if !__has_include(<climits>) || !__has_include(<features.h>)
#error the C++ library is not installed: run 'apt install g++' or 'dnf install gcc-c++', or without root 'conda install -c conda-forge gxx'
#endif

#define CUSYM_WANTS_VERSION
#include "cuda.h"

// Each macro adds to the struct that has a member of its name. Static members
// leave the layout as it is.
#if CUDA_VERSION >= 13000
#define luidDeviceNodeMask                                                     \
  luidDeviceNodeMask;                                                          \
  static int clockRate, memoryClockRate, deviceOverlap, computeMode,           \
      kernelExecTimeoutEnabled, maxTexture1DLinear,                            \
      singleToDoublePrecisionPerfRatio, cooperativeMultiDeviceLaunch
#endif
#define hostPointer                                                            \
  hostPointer;                                                                 \
  static cudaMemoryType memoryType;                                            \
  static int isManaged
#ifdef CUSYM_IN_PRELUDE
// CUDA 13.2 and later need it, and the prelude of Clang 22.1.0 lacks it.
#include <features.h>
#if __GLIBC__ == 2 && __GLIBC_MINOR__ >= 42
#define _NV_RSQRT_SPECIFIER noexcept(true)
#else
#define _NV_RSQRT_SPECIFIER
#endif
#include <__clang_cuda_runtime_wrapper.h>
#else
#include <cuda_runtime_api.h>
#endif
#undef luidDeviceNodeMask
#undef hostPointer

// Stands for each value that a build would fill into a header's template.
extern const int __cusym_configured;

#define CUSYM_REMOVED template <class = void> cudaError_t
#if CUDA_VERSION >= 13000
CUSYM_REMOVED cudaThreadSynchronize();
CUSYM_REMOVED cudaThreadExit();
CUSYM_REMOVED cudaThreadSetLimit(cudaLimit, size_t);
CUSYM_REMOVED cudaThreadGetLimit(size_t *, cudaLimit);
CUSYM_REMOVED cudaThreadSetCacheConfig(cudaFuncCache);
CUSYM_REMOVED cudaThreadGetCacheConfig(cudaFuncCache *);
CUSYM_REMOVED cudaSetDoubleForDevice(double *);
CUSYM_REMOVED cudaSetDoubleForHost(double *);
CUSYM_REMOVED cudaMemAdvise(const void *, size_t, cudaMemoryAdvise, int);
CUSYM_REMOVED cudaMemPrefetchAsync(const void *, size_t, int, cudaStream_t = 0);
CUSYM_REMOVED cudaGraphAddDependencies(cudaGraph_t, const cudaGraphNode_t *,
                                       const cudaGraphNode_t *, size_t);
CUSYM_REMOVED cudaGraphRemoveDependencies(cudaGraph_t, const cudaGraphNode_t *,
                                          const cudaGraphNode_t *, size_t);
CUSYM_REMOVED cudaGraphGetEdges(cudaGraph_t, cudaGraphNode_t *,
                                cudaGraphNode_t *, size_t *);
CUSYM_REMOVED cudaGraphNodeGetDependencies(cudaGraphNode_t, cudaGraphNode_t *,
                                           size_t *);
CUSYM_REMOVED cudaGraphNodeGetDependentNodes(cudaGraphNode_t, cudaGraphNode_t *,
                                             size_t *);
CUSYM_REMOVED cudaStreamUpdateCaptureDependencies(cudaStream_t,
                                                  cudaGraphNode_t *, size_t,
                                                  unsigned = 0);

struct cudaLaunchParams {
  void *func;
  dim3 gridDim, blockDim;
  void **args;
  size_t sharedMem;
  cudaStream_t stream;
};
CUSYM_REMOVED cudaLaunchCooperativeKernelMultiDevice(cudaLaunchParams *,
                                                     unsigned, unsigned = 0);
#endif
CUSYM_REMOVED cudaConfigureCall(dim3, dim3, size_t = 0, cudaStream_t = 0);
CUSYM_REMOVED cudaSetupArgument(const void *, size_t, size_t);
template <class Kernel> cudaError_t cudaLaunch(Kernel);
#undef CUSYM_REMOVED

#undef CUSYM_WANTS_VERSION

#endif
