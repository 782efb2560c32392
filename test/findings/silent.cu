// Correct code that looks like a fault. No line here may draw a report.
#include <cstdio>
#include <memory>
#include <vector>

#define BYTES 256
__constant__ float table[64], big[256], narrow[8];
__constant__ double wide[8];
__constant__ int raw[64], lookup[256];
__device__ float sum, *pointer;
__device__ void *untyped;
__device__ int staged, flag;
__global__ void kernel(float *);

void byteCounts(const float *host, const int *ints) {
  cudaMemcpyToSymbol(big, host, 64 * 4);
  cudaMemcpyToSymbol(lookup, ints, BYTES);
  const int zero = 0;
  cudaMemcpyToSymbol(sum, &zero, sizeof(float));
}

template <class T> void store(const T &value) { cudaMemcpyToSymbol(raw, &value, sizeof value); }
template <class T> void bySize(const T *host) {
  switch (sizeof(T)) {
  case 4: cudaMemcpyToSymbol(narrow, host, 8 * sizeof(T)); break;
  case 8: cudaMemcpyToSymbol(wide, host, 8 * sizeof(T));
  }
}
template <int N> void early(float *host) {
  if (N > 64) return;
  cudaMemcpyToSymbol(table, host, N * 4);
}
template <int N> void inner(float *host) { cudaMemcpyToSymbol(table, host, N * 4); }
template <int N> void outer(float *host) { if (N <= 64) inner<N>(host); }
void deadCode(float *floats, double *doubles) {
  store(1.f), bySize(floats), bySize(doubles), early<128>(floats), outer<128>(floats);
}

static float *select(bool gpu, float *host) {
  if (!gpu) return host;
  float *address;
  cudaGetSymbolAddress((void **)&address, table);
  return address;
}
void switches(bool gpu, int mode) {
  float host[4], *a = host, *b = host;
  if (gpu) cudaGetSymbolAddress((void **)&a, table);
  if (!gpu) a[0] = 1;
  switch (mode) {
  case 0: cudaGetSymbolAddress((void **)&b, table); break;
  case 1: b[0] = 1;
  }
  select(false, host)[0] = 1;
}

void pointersInMemory(float *device, const void *source) {
  cudaMemcpyToSymbol(pointer, device, 8, 0, cudaMemcpyDeviceToDevice);
  cudaMemcpyToSymbol(untyped, source, sizeof source);
}

static void anywhere(void *to, const void *from, size_t n) {
  if (cudaMemcpyToSymbol((const void *)to, from, n) != cudaSuccess)
    cudaMemcpy(to, from, n, cudaMemcpyHostToDevice);
}
static void *resolve(void *symbol) {
  void *address;
  if (cudaGetSymbolAddress(&address, (const void *)symbol) == cudaSuccess) return address;
  return symbol;
}
void probes(float *host) {
  float *buffer;
  cudaMalloc(&buffer, 4);
  anywhere(buffer, host, 4);
  anywhere(table, host, 4);
  kernel<<<1, 1>>>((float *)resolve(table));
  void *entries[] = {table, &sum}, *one = table;
  for (auto &entry : entries) cudaGetSymbolAddress(&entry, (const void *)entry);
  kernel<<<1, 1>>>((float *)entries[0]);
  cudaGetSymbolAddress(&one, (const void *)one);
  kernel<<<1, 1>>>((float *)one);
}

int shadowAsStagingBuffer() {
  staged = 5;
  cudaMemcpyToSymbol(staged, &staged, sizeof staged);
  cudaMemcpyFromSymbol(&staged, staged, sizeof staged);
  return staged;
}

__host__ __device__ float get(bool onDevice, const float *host) { return onDevice ? table[0] : *host; }
template <class F> __global__ void run(F f) { f(); }
template <class F> void dispatch(bool gpu, F f) { if (gpu) run<<<1, 1>>>(f); else f(); }
float constantArguments(float *host) {
  dispatch(true, [] __host__ __device__() { flag = 1; });
  return get(false, host);
}

struct Pair { int a, b; };
__device__ constexpr Pair pair{1, 2};
int compileTime() {
  constexpr Pair copy = pair;
  return copy.a;
}

namespace onDevice { __constant__ float values[8]; }
namespace onHost { float values[8]; }
#ifdef __CUDA_ARCH__
namespace current = onDevice;
#define IS_DEVICE 1
#else
namespace current = onHost;
#define IS_DEVICE 0
#endif
__host__ __device__ constexpr bool isDevice() { return IS_DEVICE; }
__host__ __device__ float byAlias() { return current::values[0]; }
__host__ __device__ float byFunction() { if constexpr (isDevice()) return table[0]; else return 0; }
__host__ __device__ float byMacro() { return IS_DEVICE ? table[0] : 0; }
__host__ __device__ float byReturn() {
#ifndef __CUDA_ARCH__
  return 0;
#endif
  return table[0];
}
float passes() { return byAlias() + byFunction() + byMacro() + byReturn(); }

__constant__ unsigned char blob[64];
__device__ char *arena;
void pointersInBytes(unsigned char *image, char *buffer) {
  cudaMemcpyToSymbol(blob, &image, sizeof image);
  char *pinned, *managed;
  cudaMallocHost(&pinned, 64);
  cudaMallocManaged(&managed, 64);
  memcpy(managed, &buffer, sizeof buffer);
  cudaMemcpyToSymbolAsync(arena, pinned, sizeof arena);
  cudaMemcpyToSymbolAsync(arena, managed, sizeof arena);
}

__device__ float gain, bias[4];
template <class T> void publish(T &symbol) { cudaMemcpyToSymbol(symbol, &symbol, sizeof symbol); }
void shadowsStagedIndirectly() {
  gain = bias[0] = 2;
  publish(gain);
  void *address;
  cudaGetSymbolAddress(&address, bias);
  cudaMemcpy(address, bias, sizeof bias, cudaMemcpyHostToDevice);
}

template <int N> void uploadIfItFits(const float *values) {
  size_t room;
  cudaGetSymbolSize(&room, table);
  if (N * sizeof(float) <= room) cudaMemcpyToSymbol(table, values, N * sizeof(float));
}
template void uploadIfItFits<4096>(const float *);

void tableResolvedInPlace() {
  const void *entries[] = {table, &sum};
  for (auto &entry : entries) {
    void *address;
    cudaGetSymbolAddress(&address, entry);
    entry = address;
  }
  cudaMemset((void *)entries[0], 0, 4);
}

__host__ __device__ float byLocal() {
  bool onDevice = false;
#ifdef __CUDA_ARCH__
  onDevice = true;
#endif
  return onDevice ? table[0] : 0;
}
float flags() { return byLocal(); }

struct Counted {
  int value;
  __host__ __device__ Counted(int) : value(flag) {}
  template <class T> Counted(T from) : value(from) {}
};
struct Released {
  __host__ __device__ ~Released() { ++flag; }
};
struct Plain { int value; };
__global__ void construct() { Counted(1); }

void libraryCalls(Released *onDevice, cudaMemsetParams &fill) {
  std::vector<Counted> counted;
  counted.emplace_back(1.0f);
  std::shared_ptr<Released> owner;
  owner = std::shared_ptr<Released>(onDevice, cudaFree);
  void *address;
  cudaGetSymbolAddress(&address, table);
  new (address) Plain;
  fill.dst = &sum;
  cudaGetSymbolAddress(&fill.dst, (const void *)fill.dst);
  std::vector<float> optional;
  if (optional.empty()) return;
  cudaMemcpyToSymbol(table, optional.data(), sizeof table);
}
