// Sets a frame number with a graph copy node and reads it in a kernel.
#include <cstdio>
#include <cstdlib>
#include <cuda_runtime.h>

#define CHECK(call)                                                               \
  do {                                                                            \
    cudaError_t status = (call);                                                  \
    if (status != cudaSuccess) {                                                  \
      std::fprintf(stderr, "line %d: %s\n", __LINE__, cudaGetErrorName(status));  \
      std::exit(2);                                                               \
    }                                                                             \
  } while (0)

__device__ int frame;
__device__ int nextFrame;

__global__ void step() { nextFrame = frame + 1; }

int main() {
  const int wanted = 14;
  cudaGraph_t graph;
  cudaGraphNode_t node;
  cudaGraphExec_t runnable;
  CHECK(cudaGraphCreate(&graph, 0));
  CHECK(cudaGraphAddMemcpyNodeToSymbol(&node, graph, nullptr, 0, frame, &wanted, sizeof wanted, 0,
                                       cudaMemcpyHostToDevice)); // BUG
  CHECK(cudaGraphInstantiate(&runnable, graph, 0));
  CHECK(cudaGraphLaunch(runnable, 0));
  CHECK(cudaDeviceSynchronize());
  step<<<1, 1>>>();
  CHECK(cudaGetLastError());
  CHECK(cudaDeviceSynchronize());
  int got = 0;
  CHECK(cudaMemcpyFromSymbol(&got, nextFrame, sizeof got));
  return got == 15 ? 0 : 1;
}
