// CUDA 12 removed this header; see cusym_references.h.
#if __has_include_next(<texture_fetch_functions.h>)
#include_next <texture_fetch_functions.h>
#endif
