// The allocation is of N bytes and the copy of N doubles.
#define N 1000
static double signal_in[N];

int main(void) {
  double *d_signal, back = 0;
  for (int i = 0; i < N; i++) signal_in[i] = i;
  cudaMalloc((void **)&d_signal, N * sizeof(*d_signal));
  cudaMemcpy(d_signal, signal_in, N * sizeof(double), cudaMemcpyHostToDevice); // BUG
  cudaMemcpy(&back, d_signal + 1, sizeof back, cudaMemcpyDeviceToHost);
  cudaFree(d_signal);
  return back == 1.0 ? 0 : 1;
}
