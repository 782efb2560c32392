// New declarations must not be skipped by a case label or a goto, and a macro that
// jumps cannot go inside a lambda.
#define TRY(call) do { if ((call) != cudaSuccess) goto failed; } while (0)

__device__ int mode;
__device__ int steps = 2;

__global__ void check(int *ok) { *ok = mode == 7 && steps == 0; }

static bool device_agrees() {
  int *d_ok = nullptr, ok = 0;
  if (cudaMalloc(&d_ok, sizeof ok) != cudaSuccess) return false;
  check<<<1, 1>>>(d_ok);
  return cudaMemcpy(&ok, d_ok, sizeof ok, cudaMemcpyDeviceToHost) == cudaSuccess && ok == 1;
}

int main(int argc, char **) {
  int seen = 0;
  TRY(cudaSetDevice(0));
  switch (argc) {
  case 1: {
    const int h_mode = 3;
    cudaMemcpyToSymbol(mode, &h_mode, sizeof(h_mode)); // BUG
  }
    {
      int h_mode = 0;
      cudaMemcpyFromSymbol(&h_mode, mode, sizeof(h_mode));
      h_mode += 4;
      cudaMemcpyToSymbol(mode, &h_mode, sizeof(h_mode)); // BUG
    }
    break;
  case 2: {
    const int h_mode = 100;
    cudaMemcpyToSymbol(mode, &h_mode, sizeof(h_mode));
  }
  break; // BUG
  default: {
    int h_mode = 0;
    cudaMemcpyFromSymbol(&h_mode, mode, sizeof(h_mode));
    seen = h_mode; // BUG
  }
  }
again: {
  int h_steps = 0;
  cudaMemcpyFromSymbol(&h_steps, steps, sizeof(h_steps));
  --h_steps;
  cudaMemcpyToSymbol(steps, &h_steps, sizeof(h_steps)); // BUG
}
  {
    int h_steps = 0;
    cudaMemcpyFromSymbol(&h_steps, steps, sizeof(h_steps));
    if (++seen < 9 && h_steps > 0) goto again; // BUG
  }
  return seen == 2 && device_agrees() ? 0 : 1;
failed:
  return 2;
}
