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
  cudaMemset(words, 0, 3 * sizeof(int)); // BUG
  std::memcpy(words + 1, &four, sizeof four); // BUG
  std::memcpy(&last, &words[3], sizeof last); // BUG
  std::strcpy(name, "gpu"); // BUG
  if (std::sscanf("42", "%d", &parsed) != 1) return 1; // BUG
  std::swap(left, right); // BUG
  counter.add(3); // BUG
  return last == 9 && std::strlen(name) == 3 && device_agrees() ? 0 : 1; // BUG
}
