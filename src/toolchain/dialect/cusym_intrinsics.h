// Functions that nvcc declares and clang's headers lack. Templates stand for
// whole families, and give way to any overload that clang or the toolkit has.
#ifndef CUSYM_INTRINSICS_H
#define CUSYM_INTRINSICS_H
#pragma clang system_header

#define CUSYM_DEVICE __attribute__((device))
#define CUSYM_HOST __attribute__((host))

#define CUSYM_LOAD(Name)                                                       \
  template <class __T> CUSYM_DEVICE __T Name(const __T *);
CUSYM_LOAD(__ldca)
CUSYM_LOAD(__ldcg)
CUSYM_LOAD(__ldcs)
CUSYM_LOAD(__ldcv)
CUSYM_LOAD(__ldlu)
#undef CUSYM_LOAD

#define CUSYM_STORE(Name)                                                      \
  template <class __T, class __U> CUSYM_DEVICE void Name(__T *, __U);
CUSYM_STORE(__stwb)
CUSYM_STORE(__stcg)
CUSYM_STORE(__stcs)
CUSYM_STORE(__stwt)
#undef CUSYM_STORE

template <class __T> CUSYM_DEVICE float __tanhf(__T);
template <class __T> CUSYM_DEVICE int __signbit(__T);
// Names that old toolkits had without the underscores.
template <class = void> CUSYM_DEVICE int float_as_int(float);
template <class = void> CUSYM_DEVICE float int_as_float(int);
CUSYM_DEVICE void *__nv_aligned_device_malloc(size_t, size_t);

#define CUSYM_PAIRS(Mode)                                                      \
  template <class = void> CUSYM_DEVICE float2 __fadd2_##Mode(float2, float2);  \
  template <class = void> CUSYM_DEVICE float2 __fmul2_##Mode(float2, float2);  \
  template <class = void>                                                      \
  CUSYM_DEVICE float2 __ffma2_##Mode(float2, float2, float2);
CUSYM_PAIRS(rn)
CUSYM_PAIRS(rz)
CUSYM_PAIRS(ru)
CUSYM_PAIRS(rd)
#undef CUSYM_PAIRS

#define CUSYM_WIDE_ATOMICS(Scope)                                              \
  template <class __T,                                                         \
            char (*)[sizeof(__T) == 16 && alignof(__T) >= 16] = nullptr>       \
  CUSYM_DEVICE __T atomicCAS##Scope(__T *, __T, __T);                          \
  template <class __T,                                                         \
            char (*)[sizeof(__T) == 16 && alignof(__T) >= 16] = nullptr>       \
  CUSYM_DEVICE __T atomicExch##Scope(__T *, __T);
CUSYM_WIDE_ATOMICS()
CUSYM_WIDE_ATOMICS(_block)
CUSYM_WIDE_ATOMICS(_system)
#undef CUSYM_WIDE_ATOMICS

#if CUDART_VERSION >= 12080
#ifdef __NVCC__
#define __CUDACC_DEVICE_ATOMIC_BUILTINS__ 1
#endif
enum __cusym_memory_order {
  __NV_ATOMIC_RELAXED,
  __NV_ATOMIC_CONSUME,
  __NV_ATOMIC_ACQUIRE,
  __NV_ATOMIC_RELEASE,
  __NV_ATOMIC_ACQ_REL,
  __NV_ATOMIC_SEQ_CST
};
enum __cusym_thread_scope {
  __NV_THREAD_SCOPE_THREAD,
  __NV_THREAD_SCOPE_BLOCK,
  __NV_THREAD_SCOPE_CLUSTER,
  __NV_THREAD_SCOPE_DEVICE,
  __NV_THREAD_SCOPE_SYSTEM
};
#define CUSYM_ATOMIC(Result, Name)                                             \
  template <class __T, class... __Rest>                                        \
  CUSYM_DEVICE Result __nv_atomic_##Name(const volatile __T *, __Rest...);
#define CUSYM_UPDATE(Name)                                                     \
  CUSYM_ATOMIC(void, Name) CUSYM_ATOMIC(__T, fetch_##Name)
CUSYM_UPDATE(add)
CUSYM_UPDATE(sub)
CUSYM_UPDATE(and)
CUSYM_UPDATE(or)
CUSYM_UPDATE(xor)
CUSYM_UPDATE(min)
CUSYM_UPDATE(max)
CUSYM_ATOMIC(void, load)
CUSYM_ATOMIC(__T, load_n)
CUSYM_ATOMIC(void, store)
CUSYM_ATOMIC(void, store_n)
CUSYM_ATOMIC(void, exchange)
CUSYM_ATOMIC(__T, exchange_n)
CUSYM_ATOMIC(bool, compare_exchange)
CUSYM_ATOMIC(bool, compare_exchange_n)
#undef CUSYM_UPDATE
#undef CUSYM_ATOMIC
CUSYM_DEVICE void __nv_atomic_thread_fence(int, int = 0);
#endif

// For nvcc the runtime's host and device functions are one, with one set of
// default arguments.
CUSYM_DEVICE cudaError_t cudaEventRecord(cudaEvent_t);
CUSYM_DEVICE cudaError_t cudaStreamWaitEvent(cudaStream_t, cudaEvent_t);
CUSYM_DEVICE cudaError_t cudaMemcpyAsync(void *, const void *, size_t,
                                         cudaMemcpyKind);
CUSYM_DEVICE cudaError_t cudaMemcpy2DAsync(void *, size_t, const void *, size_t,
                                           size_t, size_t, cudaMemcpyKind);
CUSYM_DEVICE cudaError_t cudaMemsetAsync(void *, int, size_t);
CUSYM_DEVICE cudaError_t cudaMemset2DAsync(void *, size_t, int, size_t, size_t);

// With nvcc, host code can call these too.
#define CUSYM_MIN_MAX(Prefix, Result, A, B)                                    \
  CUSYM_HOST Result Prefix##min(A, B);                                         \
  CUSYM_HOST Result Prefix##max(A, B);
#define CUSYM_MIXED_MIN_MAX(Wide, Narrow)                                      \
  CUSYM_MIN_MAX(, Wide, Wide, Wide)                                            \
  CUSYM_MIN_MAX(, Wide, Wide, Narrow)                                          \
  CUSYM_MIN_MAX(, Wide, Narrow, Wide)                                          \
  CUSYM_MIN_MAX(, Narrow, Narrow, Narrow)
CUSYM_MIXED_MIN_MAX(unsigned, int)
CUSYM_MIXED_MIN_MAX(unsigned long, long)
CUSYM_MIXED_MIN_MAX(unsigned long long, long long)
CUSYM_MIXED_MIN_MAX(double, float)
CUSYM_MIN_MAX(u, unsigned, unsigned, unsigned)
CUSYM_MIN_MAX(ll, long long, long long, long long)
CUSYM_MIN_MAX(ull, unsigned long long, unsigned long long, unsigned long long)
#undef CUSYM_MIXED_MIN_MAX
#undef CUSYM_MIN_MAX
CUSYM_HOST void sincos(float, float *, float *);

#undef CUSYM_HOST
#undef CUSYM_DEVICE

#endif
