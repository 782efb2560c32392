// A local reference or pointer is another name for the variable, also across a launch.
__device__ int score = 5;
__device__ int lanes[3] = {1, 2, 3};

__global__ void triple() { score *= 3; }
__global__ void check(int *ok) { *ok = score == 19 && lanes[0] == 1 && lanes[2] == 30; }

static bool device_agrees() {
  int *ok = nullptr;
  if (cudaMallocManaged(&ok, sizeof *ok) != cudaSuccess) return false;
  *ok = 0;
  check<<<1, 1>>>(ok);
  return cudaDeviceSynchronize() == cudaSuccess && cudaGetLastError() == cudaSuccess && *ok == 1;
}

static void run_triple() {
  triple<<<1, 1>>>();
  cudaDeviceSynchronize();
}

int main() {
  int seen = 0, i = 2;
  {
    int &alias = score;
    int h_alias = 0;
    cudaMemcpyFromSymbol(&h_alias, alias, sizeof(h_alias));
    h_alias += 1;
    cudaMemcpyToSymbol(alias, &h_alias, sizeof(h_alias));
    run_triple();
    int h_alias2 = 0;
    cudaMemcpyFromSymbol(&h_alias2, alias, sizeof(h_alias2));
    const auto old_alias = h_alias2;
    ++h_alias2;
    cudaMemcpyToSymbol(alias, &h_alias2, sizeof(h_alias2));
    seen = old_alias;
  } // BUG
  {
    int h_lanes[3]{};
    cudaMemcpyFromSymbol(h_lanes, lanes, sizeof(h_lanes));
    int &lane = h_lanes[i];
    i = 0;
    lane *= 10;
    cudaMemcpyToSymbol(lanes, h_lanes, sizeof(h_lanes));
  } // BUG
  {
    int h_lanes[3]{};
    cudaMemcpyFromSymbol(h_lanes, lanes, sizeof(h_lanes));
    const int *p = h_lanes;
    seen += p[1];
  } // BUG
  return seen == 20 && i == 0 && device_agrees() ? 0 : 1;
}
