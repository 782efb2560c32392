// Device addresses that are looked up wrongly, held as integers or given as symbols.
#include <cstddef>
#include <cstdint>

struct Lists { int count; int *items; };
__device__ Lists lists;
__device__ int first, second, third[2];

__global__ void check(const int *a, const int *b, int *ok) {
  *ok = *a == 1 && *b == 2 && third[1] == 4 && lists.items && lists.items[1] == 4;
}

int main() {
  int one = 1, two = 2, pair[2] = {3, 4}, ok = 0;
  int *items = nullptr, *d_ok = nullptr;
  cudaMalloc(&items, sizeof pair);
  cudaMalloc(&d_ok, sizeof ok);
  cudaMemcpyAsync(items, pair, sizeof pair, cudaMemcpyHostToDevice); // BUG
  cudaMemcpyToSymbol(lists, &items, sizeof items, offsetof(Lists, items)); // BUG
  cudaMemcpyToSymbol(third, pair, sizeof pair, 0, cudaMemcpyHostToDevice); // BUG
  cudaMemcpyToSymbol(first, &one, sizeof one);
  cudaMemcpyToSymbol(second, &two, sizeof two);

  int *a = nullptr;
  cudaGetSymbolAddress((void **)&a, first); // BUG
  int *d_second = nullptr;
  cudaGetSymbolAddress((void **)&d_second, second);
  const uintptr_t b = (uintptr_t)d_second; // BUG
  check<<<1, 1>>>(a, (const int *)b, d_ok);
  cudaMemcpy(&ok, d_ok, sizeof ok, cudaMemcpyDeviceToHost); // BUG
  return ok == 1 ? 0 : 1;
}
