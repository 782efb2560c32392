// CUDA 13 has only version 3 of NVTX, which declares the same functions.
#if __has_include_next(<nvToolsExt.h>)
#include_next <nvToolsExt.h>
#else
#include <nvtx3/nvToolsExt.h>
#endif
