// The textbook strtol check. The assignment is the program's first contact with CUDA.
#include <cerrno>
#include <errno.h>
#include <stdlib.h>
__device__ long d_steps;
__device__ long d_seen;
__global__ void look(void) { d_seen = d_steps; }

// writeSymbol() sets a device variable.
template <class T>
static T writeSymbol(T &symbol, std::decay_t<T> value) {
  const int saved_errno = errno;
  cudaMemcpyToSymbol((const void *)&symbol, (void *)&value, sizeof(value));
  errno = saved_errno;
  return value;
}

static int parse_steps(const char *text) {
  char *end;
  errno = 0;
  writeSymbol(d_steps, strtol(text, &end, 10)); // BUG
  return errno == 0 && *end == '\0';
}

int main(void) {
  long seen = 0;
  if (!parse_steps("250")) return 2;
  look<<<1, 1>>>();
  cudaMemcpyFromSymbol(&seen, d_seen, sizeof seen);
  return seen != 250;
}
