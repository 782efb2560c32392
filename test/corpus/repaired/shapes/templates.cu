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

template <class T> T add(double amount) {
  std::decay_t<decltype(total<T>)> h_total{};
  cudaMemcpyFromSymbol(&h_total, total<T>, sizeof(h_total));
  h_total += amount;
  cudaMemcpyToSymbol(total<T>, &h_total, sizeof(h_total)); // BUG
  int h_calls = 0;
  cudaMemcpyFromSymbol(&h_calls, calls, sizeof(h_calls));
  ++h_calls;
  cudaMemcpyToSymbol(calls, &h_calls, sizeof(h_calls)); // BUG
  std::decay_t<decltype(total<T>)> h_total2{};
  cudaMemcpyFromSymbol(&h_total2, total<T>, sizeof(h_total2));
  return h_total2; // BUG
}

template <class T> struct Setter {
  void set(T value) {
    const std::decay_t<decltype(pair<T>.second)> h_pair_second = value;
    cudaMemcpyToSymbol(pair<T>, &h_pair_second, sizeof(h_pair_second),
                       (reinterpret_cast<const char *>(&pair<T>.second) -
                        reinterpret_cast<const char *>(&pair<T>)));
  } // BUG
};

int main() {
  Setter<char>().set(7);
  Setter<long long>().set(8);
  return add<int>(2.5) == 2 && add<double>(2.5) == 2.5 && device_agrees() ? 0 : 1;
}
