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
  Flags h_flags2{};
  cudaMemcpyFromSymbol(&h_flags2, flags, sizeof(h_flags2));
  bool negative = h_flags2.kind - 5 < 0; // BUG
  Flags h_flags3{};
  cudaMemcpyFromSymbol(&h_flags3, flags, sizeof(h_flags3));
  h_flags3.kind = wide;
  cudaMemcpyToSymbol(flags, &h_flags3, sizeof(h_flags3));
  unsigned stored = (h_flags3.kind); // BUG
  Flags h_flags4{};
  cudaMemcpyFromSymbol(&h_flags4, flags, sizeof(h_flags4));
  ++h_flags4.kind;
  cudaMemcpyToSymbol(flags, &h_flags4, sizeof(h_flags4)); // BUG
  Flags h_flags5{};
  cudaMemcpyFromSymbol(&h_flags5, flags, sizeof(h_flags5));
  h_flags5.delta -= 4;
  cudaMemcpyToSymbol(flags, &h_flags5, sizeof(h_flags5)); // BUG
  return delta == -3 && negative && stored == 5 && device_agrees() ? 0 : 1;
}
