// Each host thread fills its own row of a table. No two threads touch the same element.
#include <cmath>
#include <thread>
__device__ double d_table[2][8];

static double integrate(int row, int col) {
  double s = 1;
  for (int k = 1; k < 3000000; ++k) s += std::sqrt(double(k + row + col));
  return s;
}
static void fillRow(int row) {
  for (int col = 0; col < 8; ++col) {
    const double h_table = integrate(row, col);
    cudaMemcpyToSymbol(d_table, &h_table, sizeof(h_table),
                       row * sizeof(d_table[0]) + col * sizeof(d_table[0][0])); // BUG
  }
}

int main() {
  cudaFree(nullptr);
  std::thread a(fillRow, 0), b(fillRow, 1);
  a.join();
  b.join();
  double h[2][8] = {};
  cudaMemcpyFromSymbol(h, d_table, sizeof h);
  return h[0][7] > 0 && h[1][7] > 0 ? 0 : 1;
}
