// Where the address of a shadow, or a device address, ends up.
#include <cstring>
#include <cuda.h>
#include <initializer_list>

__constant__ float table[64];
__device__ float sum;
__global__ void kernel(float *);
void elsewhere(const void *);

struct View { float *data; };
__global__ void viewer(View);

void shadows(float *host, cudaStream_t stream) {
  cudaMemcpy2D(table, 8, host, 8, 8, 2, cudaMemcpyHostToDevice); // expect: host-address
  cudaMemcpyPeerAsync(host, 0, table, 1, 8, stream);             // expect: host-address
  cuMemcpyHtoD((CUdeviceptr)table, host, 4);                     // expect: host-address
  std::memcpy(host, table, 8);                                   // expect: host-address
  viewer<<<1, 1>>>(View{table});                                 // expect: host-address
  cudaResourceDesc resource = {};
  resource.res.linear.devPtr = table;                            // expect: host-address
  float *argument = &sum;                                        // expect: host-address
  void *arguments[] = {&argument};
  cudaLaunchKernel((const void *)kernel, 1, 1, arguments);
  elsewhere(table);
  cudaTextureObject_t texture;
  cudaCreateTextureObject(&texture, &resource, nullptr, nullptr);
}

template <class T> T *addressOf(T &symbol) {
  void *address;
  cudaGetSymbolAddress(&address, symbol);
  return static_cast<T *>(address);
}
struct Owner {
  float *data;
  Owner() { cudaGetSymbolAddress((void **)&data, table); }
  ~Owner() { cudaFree(data); } // expect: device-address-misuse
};

float deviceAddresses() {
  Owner owner;
  kernel<<<1, 1>>>(addressOf(sum));
  cudaFree(addressOf(sum)); // expect: device-address-misuse
  return *addressOf(sum);   // expect: device-address-misuse
}

void counts(float *host) {
  void *address;
  cudaGetSymbolAddress(&address, sum);
  cudaMemcpy(address, host, 8, cudaMemcpyHostToDevice); // expect: copy-overflow
  cudaMemset(addressOf(table), 0, 4 * sizeof table);    // expect: copy-overflow
  cudaMemset(address, 0, sizeof sum);
}

__global__ void printer(size_t);

void integers(float *host, char *base) {
  const CUdeviceptr target = (CUdeviceptr)table; // expect: host-address
  cuMemcpyHtoD(target, host, 4);
  size_t number = (size_t)&sum;                  // expect: host-address
  kernel<<<1, 1>>>((float *)number);

  size_t offset = (size_t)&table[4];
  offset -= (size_t)table;
  kernel<<<1, 1>>>((float *)(base + offset));
  kernel<<<1, 1>>>((float *)((size_t)&table[4] - (size_t)table + (size_t)base));
  printer<<<1, 1>>>((size_t)&sum);
}

void graphNodes(cudaKernelNodeParams &launch, cudaMemsetParams &fill) {
  float *argument = table; // expect: host-address
  void *arguments[] = {&argument};
  launch.kernelParams = arguments;
  fill.dst = &sum;         // expect: host-address
}

__device__ float *samples;
void pointerSymbol(float *host, float *buffer, size_t bytes) {
  void *address;
  cudaGetSymbolAddress(&address, samples);
  cudaMemcpy(address, &buffer, sizeof buffer, cudaMemcpyHostToDevice);
  cudaMemcpy(address, host, bytes, cudaMemcpyHostToDevice); // expect: suspicious-copy
  kernel<<<1, 1>>>((float *)address);                       // expect: suspicious-copy
}

template <class F> __global__ void apply(F f) { f(); }
__constant__ const float fixed[2] = {1, 2};

void launches(const cudaLaunchConfig_t &config, float *host) {
  float *captured = table;                                 // expect: host-address
  apply<<<1, 1>>>([=] __device__() { *captured = 1; });
  apply<<<1, 1>>>([to = &sum] __device__() { *to = 1; });  // expect: host-address
  cudaLaunchKernelEx(&config, kernel, table);              // expect: host-address
  for (float *each : {&sum, host}) cudaMemset(each, 0, 4); // expect: host-address
  cudaMemcpy((void *)addressOf(fixed), host, 8, cudaMemcpyHostToDevice); // expect: const-upload
}
