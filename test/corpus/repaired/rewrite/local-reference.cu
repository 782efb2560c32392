// A local reference or pointer is another name for the variable, also across a launch.
__device__ int score = 5;
__device__ int lanes[3] = {1, 2, 3};

__global__ void triple() { score *= 3; }
__global__ void check(int *ok) { *ok = score == 19 && lanes[0] == 1 && lanes[2] == 30; }

static bool device_agrees() {
  int *ok = nullptr;
  if (cudaMallocManaged(&ok, sizeof *ok) != cudaSuccess) return false;
  *ok = 0;
  check<<<1, 1>>>(ok);
  return cudaDeviceSynchronize() == cudaSuccess && cudaGetLastError() == cudaSuccess && *ok == 1;
}

static void run_triple() {
  triple<<<1, 1>>>();
  cudaDeviceSynchronize();
}

// readSymbol() copies a device variable to the host.
template <class T>
static T readSymbol(const T &symbol) {
  T value{};
  cudaMemcpyFromSymbol((void *)&value, (const void *)&symbol, sizeof(value));
  return value;
}

// readSymbol() copies a part of a device variable to the host.
template <class S, class T>
static T readSymbol(const S &symbol, const T &part) {
  const size_t offset = (const char *)&part - (const char *)&symbol;
  T value{};
  cudaMemcpyFromSymbol((void *)&value, (const void *)&symbol, sizeof(value), offset);
  return value;
}

// writeSymbol() sets a device variable.
template <class T>
static T writeSymbol(T &symbol, std::decay_t<T> value) {
  cudaMemcpyToSymbol((const void *)&symbol, (void *)&value, sizeof(value));
  return value;
}

// writeSymbol() sets a part of a device variable.
template <class S, class T>
static T writeSymbol(S &symbol, T &part, std::decay_t<T> value) {
  const size_t offset = (const char *)&part - (const char *)&symbol;
  cudaMemcpyToSymbol((const void *)&symbol, (void *)&value, sizeof(value), offset);
  return value;
}

// fetchAddSymbol() adds to a device variable, and gives its old value.
template <class T>
static T fetchAddSymbol(T &symbol, int step) {
  const T old = readSymbol(symbol);
  writeSymbol(symbol, old + step);
  return old;
}

int main() {
  int seen = 0, i = 2;
  {
    int &alias = score;
    writeSymbol(alias, readSymbol(alias) + 1);
    run_triple();
    seen = fetchAddSymbol(alias, 1);
  } // BUG
  { int &lane = lanes[i]; i = 0; writeSymbol(lanes, lane, readSymbol(lanes, lane) * 10); } // BUG
  {
    int h_lanes[3]{};
    cudaMemcpyFromSymbol(h_lanes, lanes, sizeof(h_lanes));
    const int *p = h_lanes;
    seen += p[1];
  } // BUG
  return seen == 20 && i == 0 && device_agrees() ? 0 : 1;
}
