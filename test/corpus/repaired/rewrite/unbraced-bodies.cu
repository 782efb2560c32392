// Accesses are the whole body of an unbraced if, else, for or do, with a dangling else.
__device__ int taken = 1;
__device__ int skipped = 2;
__device__ int repeats;

__global__ void check(int *ok) { *ok = taken == 10 && skipped == 2 && repeats == 5; }

static bool device_agrees() {
  int *ok = nullptr;
  if (cudaMallocManaged(&ok, sizeof *ok) != cudaSuccess) return false;
  *ok = 0;
  check<<<1, 1>>>(ok);
  return cudaDeviceSynchronize() == cudaSuccess && cudaGetLastError() == cudaSuccess && *ok == 1;
}

// readSymbol() copies a device variable to the host.
template <class T>
static T readSymbol(const T &symbol) {
  T value{};
  cudaMemcpyFromSymbol((void *)&value, (const void *)&symbol, sizeof(value));
  return value;
}

// writeSymbol() sets a device variable.
template <class T>
static T writeSymbol(T &symbol, std::decay_t<T> value) {
  cudaMemcpyToSymbol((const void *)&symbol, (void *)&value, sizeof(value));
  return value;
}

int main(int argc, char **) {
  bool yes = argc > 0;
  int seen = 0;
  if (!yes)
    writeSymbol(skipped, 77); // BUG
  else
    writeSymbol(taken, 10); // BUG
  if (yes)
    if (!yes) writeSymbol(skipped, 88); // BUG
    else seen = readSymbol(skipped); // BUG
  for (int i = 0; i < 4; ++i)
    writeSymbol(repeats, readSymbol(repeats) + 1); // BUG
  do writeSymbol(repeats, readSymbol(repeats) + 1); while (!yes); // BUG
  if (!yes) seen = -1;
  else if (readSymbol(taken) == 10) seen += 5; // BUG
  return seen == 7 && device_agrees() ? 0 : 1;
}
