// Makes clang read CUDA as nvcc does. It is included before each file in place
// of clang's own CUDA prelude. Code is only parsed with it, never compiled, so
// declarations are enough.
#ifndef CUSYM_NVCC_H
#define CUSYM_NVCC_H
#pragma clang system_header

// CUDA's headers take __NVCC__ as leave to use builtins that clang lacks.
#pragma push_macro("__NVCC__")
#undef __NVCC__

// Clang gives the index variables types of its own; nvcc's code expects uint3
// and dim3. Clang's prelude still defines conversions for its own types.
#define __CUDA_BUILTIN_VARS_H
struct uint3;
struct dim3;
#define CUSYM_INDEX_VARIABLE(Type, Name)                                       \
  struct __cuda_builtin_##Name##_t {                                           \
    unsigned x, y, z;                                                          \
    __attribute__((device)) operator dim3() const;                             \
    __attribute__((device)) operator uint3() const;                            \
  };                                                                           \
  extern const __attribute__((device)) Type Name
CUSYM_INDEX_VARIABLE(uint3, threadIdx);
CUSYM_INDEX_VARIABLE(uint3, blockIdx);
CUSYM_INDEX_VARIABLE(dim3, blockDim);
CUSYM_INDEX_VARIABLE(dim3, gridDim);
#undef CUSYM_INDEX_VARIABLE
__attribute__((device)) const int warpSize = 32;

// The prelude includes a cuRAND header only to adapt it to clang's index types.
// The file of that name in this folder leaves it out.
#define CUSYM_IN_PRELUDE
// Its templates have a parameter N, which is a common macro in builds.
#pragma push_macro("N")
#undef N
#include "cusym_removed.h"
#pragma pop_macro("N")
#undef CUSYM_IN_PRELUDE

// Clang's prelude defines it as nothing, which "#if __CUDACC__" cannot take.
#undef __CUDACC__
#define __CUDACC__ 1

// Clang's prelude has its own versions of these headers' functions. Under nvcc,
// including one again does nothing.
#define __SM_20_ATOMIC_FUNCTIONS_H__
#define __SM_20_INTRINSICS_H__
#define __SM_32_ATOMIC_FUNCTIONS_H__
#define __SM_60_ATOMIC_FUNCTIONS_H__
#define __SM_61_INTRINSICS_H__
#define __SM_70_RT_H__
#define __SM_80_RT_H__
#define __SM_90_RT_H__

// nvcc's own prelude brings these.
#include <ctype.h>
#include <math.h>
#include <new>
#include <stdio.h>
#include <time.h>

// Thrust, CUB and libcu++ decide here, once, which compiler they are under.
#if __has_include(<cuda/std/__cccl/compiler.h>)
#include <cuda/std/__cccl/compiler.h>
#endif
#pragma pop_macro("__NVCC__")

// Clang ignores the attribute, and then takes the variable for a host one.
#undef __managed__
#define __managed__ __attribute__((device))

// nvcc accepts it in places where clang does not, and it changes no finding.
#define __restrict__

// nvcc's traits for its extended lambdas. Clang's lambdas need no special care,
// but the answer must wait for the type, or no template could ask.
template <class> struct __cusym_is_extended {
  static constexpr bool value = false;
};
#define __nv_is_extended_device_lambda_closure_type(...)                       \
  (::__cusym_is_extended<__VA_ARGS__>::value)
#define __nv_is_extended_host_device_lambda_closure_type                       \
  __nv_is_extended_device_lambda_closure_type
#define __nv_is_extended_device_lambda_with_preserved_return_type              \
  __nv_is_extended_device_lambda_closure_type

// Clang has it built in, so a project could not define its own.
#define __rdtsc __cusym_rdtsc
template <class = void> unsigned long long __cusym_rdtsc();

// Clang says that it is gcc 4.2; nvcc gives the host compiler's version, which
// is that of its library. glibc must not take that as leave to use new syntax.
#if defined(__NVCC__) && defined(_GLIBCXX_RELEASE)
#undef __GNUC_PREREQ
#define __GNUC_PREREQ(Major, Minor) ((Major) * 100 + (Minor) <= 402)
#undef __GNUC__
#define __GNUC__ _GLIBCXX_RELEASE
#undef __GNUG__
#define __GNUG__ _GLIBCXX_RELEASE
#endif

#ifndef __grid_constant__
#define __grid_constant__
#endif

#include "cusym_intrinsics.h"

#endif
