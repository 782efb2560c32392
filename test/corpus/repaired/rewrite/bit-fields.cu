// Bit-fields have no address or size, truncate what is stored and promote to int.
struct Flags { unsigned ready : 1; unsigned kind : 3; int delta : 5; unsigned rest : 23; };
__device__ Flags flags = {1, 2, -3, 1000};

__global__ void check(int *ok) { *ok = flags.ready == 1 && flags.kind == 6 && flags.delta == -7 && flags.rest == 1000; }

static bool device_agrees() {
  int *ok = nullptr;
  if (cudaMallocManaged(&ok, sizeof *ok) != cudaSuccess) return false;
  *ok = 0;
  check<<<1, 1>>>(ok);
  return cudaDeviceSynchronize() == cudaSuccess && cudaGetLastError() == cudaSuccess && *ok == 1;
}

int main(int argc, char **) {
  unsigned wide = argc > 0 ? 13 : 0;
  Flags h_flags{};
  cudaMemcpyFromSymbol(&h_flags, flags, sizeof(h_flags));
  int delta = h_flags.delta; // BUG
  bool negative = h_flags.kind - 5 < 0; // BUG
  unsigned stored = (h_flags.kind = wide); // BUG
  h_flags.kind++; // BUG
  h_flags.delta -= 4; // BUG
  cudaMemcpyToSymbol(flags, &h_flags, sizeof(h_flags));
  return delta == -3 && negative && stored == 5 && device_agrees() ? 0 : 1;
}
