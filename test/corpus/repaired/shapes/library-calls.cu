// libc, cudaMemset and helpers that borrow a variable for the length of a call.
#include <cstdio>
#include <cstring>
#include <utility>

struct Counter {
  int count;
  __host__ __device__ void add(int amount) { count += amount; }
};
__device__ int words[4] = {9, 9, 9, 9};
__constant__ char name[8];
__device__ int parsed, left = 1, right = 2;
__device__ Counter counter = {5};

__global__ void check(int *ok) {
  *ok = words[0] == 0 && words[1] == 4 && words[3] == 9 && name[2] == 'u' && parsed == 42 &&
        left == 2 && right == 1 && counter.count == 8;
}

static bool device_agrees() {
  int *d_ok = nullptr, ok = 0;
  if (cudaMalloc(&d_ok, sizeof ok) != cudaSuccess) return false;
  check<<<1, 1>>>(d_ok);
  return cudaMemcpy(&ok, d_ok, sizeof ok, cudaMemcpyDeviceToHost) == cudaSuccess && ok == 1;
}

int main() {
  const int four = 4;
  int last = 0;
  int *d_words = nullptr;
  cudaGetSymbolAddress((void **)&d_words, words);
  cudaMemset(d_words, 0, 3 * sizeof(int)); // BUG
  int h_words[4]{};
  cudaMemcpyFromSymbol(h_words, words, sizeof(h_words));
  std::memcpy(h_words + 1, &four, sizeof four); // BUG
  cudaMemcpyToSymbol(words, h_words, sizeof(h_words));
  std::memcpy(&last, &h_words[3], sizeof last); // BUG
  char h_name[8]{};
  cudaMemcpyFromSymbol(h_name, name, sizeof(h_name));
  std::strcpy(h_name, "gpu"); // BUG
  cudaMemcpyToSymbol(name, h_name, sizeof(h_name));
  int h_parsed = 0;
  cudaMemcpyFromSymbol(&h_parsed, parsed, sizeof(h_parsed));
  if (std::sscanf("42", "%d", &h_parsed) != 1) return 1; // BUG
  cudaMemcpyToSymbol(parsed, &h_parsed, sizeof(h_parsed));
  int h_left = 0;
  cudaMemcpyFromSymbol(&h_left, left, sizeof(h_left));
  int h_right = 0;
  cudaMemcpyFromSymbol(&h_right, right, sizeof(h_right));
  std::swap(h_left, h_right); // BUG
  cudaMemcpyToSymbol(left, &h_left, sizeof(h_left));
  cudaMemcpyToSymbol(right, &h_right, sizeof(h_right));
  Counter h_counter{};
  cudaMemcpyFromSymbol(&h_counter, counter, sizeof(h_counter));
  h_counter.add(3); // BUG
  cudaMemcpyToSymbol(counter, &h_counter, sizeof(h_counter));
  return last == 9 && std::strlen(h_name) == 3 && device_agrees() ? 0 : 1; // BUG
}
