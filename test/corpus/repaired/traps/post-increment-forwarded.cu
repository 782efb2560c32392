// A job owns an rvalue id and refers to an lvalue one, as forwarding wrappers do.
#include <utility>
__device__ int d_nextId = 5;

template <class T> struct Job { T id; };
template <class T> Job<T> makeJob(T &&id) { return Job<T>{std::forward<T>(id)}; }
static bool owns(const Job<int> &) { return true; }
template <class T> static bool owns(const Job<T &> &) { return false; }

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

// fetchAddSymbol() adds to a device variable, and gives its old value.
template <class T>
static T fetchAddSymbol(T &symbol, int step) {
  const T old = readSymbol(symbol);
  writeSymbol(symbol, old + step);
  return old;
}

static auto submit() {
  return makeJob(fetchAddSymbol(d_nextId, 1)); // BUG
}

int main() {
  const auto first = submit();
  const auto second = submit();
  return owns(first) && first.id == 5 && second.id == 6 ? 0 : 1;
}
