// Clang's prelude includes the driver's interface only for its version. nvcc's
// does not, and its parameters' names clash with a project's macros, such as N.
#if defined(CUSYM_WANTS_VERSION) && defined(CUSYM_CUDA_VERSION)
#define CUDA_VERSION CUSYM_CUDA_VERSION
typedef __UINT32_TYPE__ cuuint32_t;
typedef __UINT64_TYPE__ cuuint64_t;
#else
#include_next <cuda.h>

// The form that CUDA 13 removed.
#if CUDA_VERSION >= 13000 && defined(__cplusplus) && !defined(CUSYM_CUDA_H)
#define CUSYM_CUDA_H
extern "C++" {
template <class = void> CUresult cuCtxCreate(CUcontext *, unsigned, CUdevice);
}
#endif
#endif
