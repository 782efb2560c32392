// nvcc: -std=c++20
// A generator hands out one slot at a time; between two, the consumer runs the kernel that fills the next.
#include <coroutine>
__device__ int d_frames[3];
__global__ void render(int i) { d_frames[i] = i + 1; }

struct Frames {
  struct promise_type {
    int value;
    Frames get_return_object() { return {std::coroutine_handle<promise_type>::from_promise(*this)}; }
    std::suspend_always initial_suspend() { return {}; }
    std::suspend_always final_suspend() noexcept { return {}; }
    std::suspend_always yield_value(int v) { value = v; return {}; }
    void return_void() {}
    void unhandled_exception() {}
  };
  std::coroutine_handle<promise_type> h;
  int next() { h.resume(); return h.promise().value; }
};

// readSymbol() copies a part of a device variable to the host.
template <class S, class T>
static T readSymbol(const S &symbol, const T &part) {
  const size_t offset = (const char *)&part - (const char *)&symbol;
  T value{};
  cudaMemcpyFromSymbol((void *)&value, (const void *)&symbol, sizeof(value), offset);
  return value;
}

static Frames frames() {
  for (int i = 0; i < 3; ++i)
    co_yield readSymbol(d_frames, d_frames[i]); // BUG
}

int main() {
  Frames f = frames();
  int sum = 0;
  for (int i = 0; i < 3; ++i) {
    render<<<1, 1>>>(i);
    cudaDeviceSynchronize();
    sum += f.next();
  }
  f.h.destroy();
  return sum == 6 ? 0 : 1;
}
