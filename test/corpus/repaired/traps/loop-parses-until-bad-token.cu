// Weights are parsed one by one; those before a bad token are meant to stay.
#include <stdexcept>
#include <string>
__constant__ float c_weights[4];
__device__ float d_sum;
__global__ void sum() { for (float w : c_weights) d_sum += w; }

static void parseWeights(const char *const *tokens, int n) {
  for (int i = 0; i < n; ++i) {
    const float h_weights = std::stof(tokens[i]);
    cudaMemcpyToSymbol(c_weights, &h_weights, sizeof(h_weights),
                       i * sizeof(c_weights[0])); // BUG
  }
}

int main() {
  const char *tokens[] = {"1.5", "2.5", "--verbose", "9"};
  try {
    parseWeights(tokens, 4);
  } catch (const std::invalid_argument &) {
  }
  sum<<<1, 1>>>();
  float total = 0;
  cudaMemcpyFromSymbol(&total, d_sum, sizeof total);
  return total == 4 ? 0 : 1;
}
