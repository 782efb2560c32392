// CUDA 12 removed this header; see cusym_references.h.
#if __has_include_next(<cuda_surface_types.h>)
#include_next <cuda_surface_types.h>
#endif
