#include "blur.h"
#include <cstdio>

int main() {
  const float weights[TAPS] = {0.25f, 0.5f, 0.25f};
  std::printf("%g\n", blur(weights));
}
