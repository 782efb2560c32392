// Host lambdas touch the variable when called, while an init-capture reads it when created.
__device__ int dial = 1;

__global__ void turn() { dial += 10; }
__global__ void check(int *ok) { *ok = dial == 40; }

static bool device_agrees() {
  int *ok = nullptr;
  if (cudaMallocManaged(&ok, sizeof *ok) != cudaSuccess) return false;
  *ok = 0;
  check<<<1, 1>>>(ok);
  return cudaDeviceSynchronize() == cudaSuccess && cudaGetLastError() == cudaSuccess && *ok == 1;
}

static auto at_file_scope = [] {
  int h_dial = 0;
  cudaMemcpyFromSymbol(&h_dial, dial, sizeof(h_dial));
  return h_dial;
}; // BUG

int main() {
  auto now = [] {
    int h_dial = 0;
    cudaMemcpyFromSymbol(&h_dial, dial, sizeof(h_dial));
    return h_dial;
  }; // BUG
  int h_dial = 0;
  cudaMemcpyFromSymbol(&h_dial, dial, sizeof(h_dial));
  auto then = [saved = h_dial] {
    return saved;
  }; // BUG
  auto set = [](auto v) {
    const int h_dial2 = v;
    cudaMemcpyToSymbol(dial, &h_dial2, sizeof(h_dial2));
  }; // BUG
  int (*plain)() = [] {
    int h_dial2 = 0;
    cudaMemcpyFromSymbol(&h_dial2, dial, sizeof(h_dial2));
    return h_dial2 + 1;
  }; // BUG
  turn<<<1, 1>>>();
  cudaDeviceSynchronize();
  bool host_ok = now() == 11 && then() == 1 && plain() == 12 && at_file_scope() == 11;
  set(30);
  set(40.5);
  return host_ok && device_agrees() ? 0 : 1;
}
