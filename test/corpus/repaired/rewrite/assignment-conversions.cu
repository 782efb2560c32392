// Values are converted to and from the variable's type, never copied as raw bytes.
__device__ float ratio;
__device__ bool enabled;
__device__ long long wide = -1;
__device__ double from_int;
__device__ signed char tiny = -5;
__device__ float half_way = 2.5f;

__global__ void check(int *ok) { *ok = ratio == 0.1f && enabled && wide == 7 && from_int == 3.0; }

static bool device_agrees() {
  int *ok = nullptr;
  if (cudaMallocManaged(&ok, sizeof *ok) != cudaSuccess) return false;
  *ok = 0;
  check<<<1, 1>>>(ok);
  return cudaDeviceSynchronize() == cudaSuccess && cudaGetLastError() == cudaSuccess && *ok == 1;
}

int main() {
  double tenth = 0.1;
  int even = 256, seven = 7;
  const float h_ratio = tenth;
  cudaMemcpyToSymbol(ratio, &h_ratio, sizeof(h_ratio)); // BUG
  const bool h_enabled = even;
  cudaMemcpyToSymbol(enabled, &h_enabled, sizeof(h_enabled)); // BUG
  const long long h_wide = seven;
  cudaMemcpyToSymbol(wide, &h_wide, sizeof(h_wide)); // BUG
  const double h_from_int = 3;
  cudaMemcpyToSymbol(from_int, &h_from_int, sizeof(h_from_int)); // BUG
  signed char h_tiny = 0;
  cudaMemcpyFromSymbol(&h_tiny, tiny, sizeof(h_tiny));
  long widened = h_tiny; // BUG
  float h_half_way = 0;
  cudaMemcpyFromSymbol(&h_half_way, half_way, sizeof(h_half_way));
  int truncated = h_half_way; // BUG
  double promoted = 0;
  promoted = h_half_way; // BUG
  return widened == -5 && truncated == 2 && promoted == 2.5 && device_agrees() ? 0 : 1;
}
