// Host threads take tickets from a device counter under the singleton's mutex.
#include <mutex>
#include <thread>
static unsigned d_ticket = 100;

class Dispatcher {
  std::mutex mutex_;
public:
  static Dispatcher &instance() { static Dispatcher d; return d; }
  unsigned take() { std::lock_guard<std::mutex> lock(mutex_); return d_ticket++; } // BUG
  bool reached(unsigned n) {
    if (std::scoped_lock lock(mutex_); d_ticket >= n) return true; // BUG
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
