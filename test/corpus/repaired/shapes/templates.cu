// One fix must serve every instantiation, of functions and of variables.
template <class T> __device__ T total;
template <class T> struct Pair { T first, second; };
template <class T> __device__ Pair<T> pair;
__device__ int calls;

__global__ void check(int *ok) {
  *ok = total<int> == 2 && total<double> == 2.5 && pair<char>.second == 7 &&
        pair<long long>.second == 8 && calls == 2;
}

static bool device_agrees() {
  int *d_ok = nullptr, ok = 0;
  if (cudaMalloc(&d_ok, sizeof ok) != cudaSuccess) return false;
  check<<<1, 1>>>(d_ok);
  return cudaMemcpy(&ok, d_ok, sizeof ok, cudaMemcpyDeviceToHost) == cudaSuccess && ok == 1;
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

template <class T> T add(double amount) {
  writeSymbol(total<T>, readSymbol(total<T>) + amount); // BUG
  int h_calls = 0;
  cudaMemcpyFromSymbol(&h_calls, calls, sizeof(h_calls));
  ++h_calls;
  cudaMemcpyToSymbol(calls, &h_calls, sizeof(h_calls)); // BUG
  return readSymbol(total<T>); // BUG
}

template <class T> struct Setter {
  void set(T value) {
    const std::decay_t<decltype(pair<T>.second)> h_second = value;
    cudaMemcpyToSymbol(pair<T>, &h_second, sizeof(h_second),
                       (reinterpret_cast<const char *>(&pair<T>.second) -
                        reinterpret_cast<const char *>(&pair<T>)));
  } // BUG
};

int main() {
  Setter<char>().set(7);
  Setter<long long>().set(8);
  return add<int>(2.5) == 2 && add<double>(2.5) == 2.5 && device_agrees() ? 0 : 1;
}
