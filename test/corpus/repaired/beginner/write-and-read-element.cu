// A learner sets one element, runs a kernel, and prints another element.
#include <stdio.h>

__device__ int table[4];

__global__ void copyUp() { table[3] = table[2] + 1; }

int main() {
  char line[32];
  const int h_table = 7;
  cudaMemcpyToSymbol(table, &h_table, sizeof(h_table),
                     2 * sizeof(table[0])); // BUG
  copyUp<<<1, 1>>>();
  cudaDeviceSynchronize();
  int h_table2 = 0;
  cudaMemcpyFromSymbol(&h_table2, table, sizeof(h_table2),
                       3 * sizeof(table[0]));
  sprintf(line, "%d", h_table2); // BUG
  puts(line);
  return line[0] == '8' ? 0 : 1;
}
