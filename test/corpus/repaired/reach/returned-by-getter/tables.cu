// Owns the table of primes.
static __device__ int primes[4] = {2, 3, 5, 7};

const int *primeTable() {
  int *d_primes = nullptr;
  cudaGetSymbolAddress((void **)&d_primes, primes);
  return d_primes; // BUG
}
