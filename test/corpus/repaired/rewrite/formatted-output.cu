// Device values, including a character array, go to printf-style calls and to a stream.
#include <cstdio>
#include <sstream>
#include <string>

__device__ int count = 12;
__device__ float mean = 1.5f;
__device__ char grade = 'B';
__constant__ char label[8] = "run";

__global__ void check(int *ok) { *ok = count == 12 && mean == 1.5f && grade == 'B' && label[0] == 'r'; }

static bool device_agrees() {
  int *ok = nullptr;
  if (cudaMallocManaged(&ok, sizeof *ok) != cudaSuccess) return false;
  *ok = 0;
  check<<<1, 1>>>(ok);
  return cudaDeviceSynchronize() == cudaSuccess && cudaGetLastError() == cudaSuccess && *ok == 1;
}

int main() {
  char text[64];
  int h_count = 0;
  cudaMemcpyFromSymbol(&h_count, count, sizeof(h_count));
  float h_mean = 0;
  cudaMemcpyFromSymbol(&h_mean, mean, sizeof(h_mean));
  char h_grade = 0;
  cudaMemcpyFromSymbol(&h_grade, grade, sizeof(h_grade));
  std::snprintf(text, sizeof text, "%d %.1f %c", h_count, h_mean, h_grade); // BUG
  char h_label[8]{};
  cudaMemcpyFromSymbol(h_label, label, sizeof(h_label));
  std::printf("%s\n", h_label); // BUG
  std::ostringstream out;
  out << h_count << ' ' // BUG
      << "and" << ' '
      << h_grade << ' ' << h_label; // BUG
  return std::string(text) == "12 1.5 B" && out.str() == "12 and B run" && device_agrees() ? 0 : 1;
}
