// CUDA 12 removed this header; see cusym_references.h.
#if __has_include_next(<surface_functions.h>)
#include_next <surface_functions.h>
#endif
