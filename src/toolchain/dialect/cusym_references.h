// Texture and surface references, which CUDA 12 removed. Newer code may use
// these names for its own things, so only files that need this get it.
#ifndef CUSYM_REFERENCES_H
#define CUSYM_REFERENCES_H
#pragma clang system_header

#include <cuda_runtime.h>

struct textureReference {
  int normalized, sRGB, disableTrilinearOptimization;
  cudaTextureFilterMode filterMode, mipmapFilterMode;
  cudaTextureAddressMode addressMode[3];
  cudaChannelFormatDesc channelDesc;
  unsigned maxAnisotropy;
  float mipmapLevelBias, minMipmapLevelClamp, maxMipmapLevelClamp;
};
struct surfaceReference {
  cudaChannelFormatDesc channelDesc;
};

template <class T, int Shape = 1,
          cudaTextureReadMode Mode = cudaReadModeElementType>
struct texture : textureReference {
  texture(int = 0, cudaTextureFilterMode = cudaFilterModePoint,
          cudaTextureAddressMode = cudaAddressModeClamp);
  texture(int, cudaTextureFilterMode, cudaTextureAddressMode,
          cudaChannelFormatDesc);
};
template <class T, int Shape = 1> struct surface : surfaceReference {
  surface();
  surface(cudaChannelFormatDesc);
  // The device functions for surface objects serve for references too.
  __host__ __device__ operator cudaSurfaceObject_t() const;
};

/// What a fetch gives: the element, or as many floats if it is normalised.
template <class T, cudaTextureReadMode> struct __cusym_texel {
  typedef T type;
};
template <class T> struct __cusym_texel<T, cudaReadModeNormalizedFloat> {
  template <class U>
  static auto of(U *V, int) -> decltype((void)V->w, float4());
  template <class U>
  static auto of(U *V, long) -> decltype((void)V->y, float2());
  static float of(...);
  typedef decltype(of((T *)0, 0)) type;
};

#define CUSYM_FETCH(Name)                                                      \
  template <class T, int Shape, cudaTextureReadMode Mode, class... Where>      \
  __device__ typename __cusym_texel<T, Mode>::type Name(                       \
      const texture<T, Shape, Mode> &, Where...);
#define CUSYM_FETCHES(Name)                                                    \
  CUSYM_FETCH(Name) CUSYM_FETCH(Name##Lod) CUSYM_FETCH(Name##Grad)
CUSYM_FETCH(tex1Dfetch)
CUSYM_FETCHES(tex1D)
CUSYM_FETCHES(tex2D)
CUSYM_FETCHES(tex3D)
CUSYM_FETCHES(tex1DLayered)
CUSYM_FETCHES(tex2DLayered)
CUSYM_FETCHES(texCubemap)
CUSYM_FETCHES(texCubemapLayered)
#undef CUSYM_FETCHES
#undef CUSYM_FETCH

// Each function took a reference itself, or its address.
struct __cusym_reference {
  __cusym_reference(const textureReference &);
  __cusym_reference(const textureReference *);
  __cusym_reference(const surfaceReference &);
  __cusym_reference(const surfaceReference *);
};
struct __cusym_format {
  __cusym_format(const cudaChannelFormatDesc &);
  __cusym_format(const cudaChannelFormatDesc *);
};
cudaError_t cudaBindTexture(size_t *, __cusym_reference, const void *,
                            size_t = ~0U);
cudaError_t cudaBindTexture(size_t *, __cusym_reference, const void *,
                            __cusym_format, size_t = ~0U);
cudaError_t cudaBindTexture2D(size_t *, __cusym_reference, const void *, size_t,
                              size_t, size_t);
cudaError_t cudaBindTexture2D(size_t *, __cusym_reference, const void *,
                              __cusym_format, size_t, size_t, size_t);
cudaError_t cudaBindTextureToArray(__cusym_reference, cudaArray_const_t,
                                   __cusym_format = nullptr);
cudaError_t cudaBindTextureToMipmappedArray(__cusym_reference,
                                            cudaMipmappedArray_const_t,
                                            __cusym_format = nullptr);
cudaError_t cudaBindSurfaceToArray(__cusym_reference, cudaArray_const_t,
                                   __cusym_format = nullptr);
cudaError_t cudaUnbindTexture(__cusym_reference);
cudaError_t cudaGetTextureAlignmentOffset(size_t *, __cusym_reference);
cudaError_t cudaGetTextureReference(const textureReference **, const void *);
cudaError_t cudaGetSurfaceReference(const surfaceReference **, const void *);

#endif
