// Lets clang's CUDA prelude do without cuRAND; see cusym_nvcc.h.
#ifndef CUSYM_IN_PRELUDE
#include_next <curand_mtgp32_kernel.h>
#endif
