// Host threads take tickets from a device counter under the singleton's mutex.
#include <mutex>
#include <thread>
__device__ unsigned d_ticket = 100;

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

class Dispatcher {
  std::mutex mutex_;
public:
  static Dispatcher &instance() { static Dispatcher d; return d; }
  unsigned take() {
    std::lock_guard<std::mutex> lock(mutex_);
    return fetchAddSymbol(d_ticket, 1);
  } // BUG
  bool reached(unsigned n) {
    if (std::scoped_lock lock(mutex_); readSymbol(d_ticket) >= n) return true; // BUG
    return false;
  }
};

int main() {
  auto work = [] { for (int i = 0; i < 50; ++i) Dispatcher::instance().take(); };
  std::thread a(work), b(work);
  a.join();
  b.join();
  return Dispatcher::instance().reached(200) && !Dispatcher::instance().reached(201) ? 0 : 1;
}
