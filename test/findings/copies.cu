// Wrong arguments of the symbol functions.
#include <array>
#include <cstddef>
#include <vector>

#define LENGTH 64
__constant__ float table[LENGTH];
__device__ double real;
__device__ float *pointer, *pointers[4];
__device__ const void *handle;
__constant__ const int fixed[2] = {1, 2};

template <class T> void upload(T &symbol, const void *from, size_t bytes) {
  cudaMemcpyToSymbol(symbol, from, bytes);
}
template <class T> void byValue(T symbol, double value) {
  cudaMemcpyToSymbol(symbol, &value, sizeof value); // expect: invalid-argument
}
struct Model {
  float weights[4];
  void send(float *from) { cudaMemcpyToSymbol(weights, from, 16); } // expect: invalid-argument
};
void sendModel(float *from) { Model model; model.send(from); }

void symbols(float *host, size_t size) {
  float local[4];
  const char *text = "table";
  cudaGetSymbolSize(&size, text);                        // expect: invalid-argument
  cudaMemcpyToSymbol((void *)table, host, 4);            // expect: invalid-argument
  cudaMemcpyToSymbol((const void *)&table[1], host, 4);  // expect: invalid-argument
  cudaMemcpyToSymbol(handle, &host, sizeof host);        // expect: invalid-argument
  upload(local, host, 4);                                // expect: invalid-argument
  byValue(real, 1);
  double real = 0;
  cudaMemcpyToSymbol(real, &real, sizeof real);          // expect: invalid-argument
}

template <int N> void sized(float *host) {
  cudaMemcpyToSymbol(table, host, N * sizeof(float));    // expect: copy-overflow
}

void sizes(float *host, int *ints, std::vector<float> &values, double value) {
  std::array<float, 8> small;
  size_t bytes = 2 * sizeof(float);
  sized<64>(host), sized<65>(host), sized<66>(host);
  upload(table, host, 512);                              // expect: copy-overflow
  cudaMemcpyToSymbol(table, host, bytes, 252);           // expect: copy-overflow
  cudaMemcpyFromSymbol(small.data(), table, sizeof table); // expect: copy-overflow
  cudaMemcpyToSymbol(table, host, LENGTH);               // expect: suspicious-copy
  cudaMemcpyToSymbol(table, values.data(), values.size()); // expect: suspicious-copy
  cudaMemcpyToSymbol(table, values.data(), sizeof values); // expect: suspicious-copy
  cudaMemcpyToSymbol(table, host, sizeof host);          // expect: suspicious-copy
  cudaMemcpyToSymbol(real, &value, sizeof(float));       // expect: suspicious-copy
  cudaMemcpyToSymbol(pointer, &host, sizeof(float));     // expect: suspicious-copy
  cudaMemcpyToSymbol(pointers, host, sizeof host);       // expect: suspicious-copy
  cudaMemcpyToSymbol(fixed, ints, 4);                    // expect: const-upload
  cudaMemcpyToSymbolAsync(table, host, 4, 0, cudaMemcpyHostToHost); // expect: copy-direction
}

struct Lists { int count; float *first, *second[2]; };
__device__ Lists lists;

void atOffsets(float *buffer, int i) {
  cudaMemcpyToSymbol(lists, buffer, sizeof buffer, offsetof(Lists, first));  // expect: suspicious-copy
  cudaMemcpyToSymbol(lists, buffer, sizeof buffer, offsetof(Lists, second)); // expect: suspicious-copy
  cudaMemcpyToSymbol(pointers, buffer, sizeof buffer, i * sizeof buffer);    // expect: suspicious-copy
  cudaMemcpyToSymbol(lists, &buffer, sizeof buffer, offsetof(Lists, first));
  cudaMemcpyToSymbol(table, buffer, sizeof buffer, i);
  float *address;
  cudaGetSymbolAddress((void **)address, table);                             // expect: suspicious-copy
}

void heap(int n) {
  float *few = new float[8], *raw = (float *)malloc(LENGTH), *zeros = (float *)calloc(8, 4);
  std::vector<float> counted(8), listed{1, 2};
  counted[0] = 1;
  cudaMemcpyToSymbol(table, few, sizeof table);              // expect: copy-overflow
  cudaMemcpyFromSymbol(raw, table, sizeof table);            // expect: copy-overflow
  cudaMemcpyFromSymbol(zeros, table, 36);                    // expect: copy-overflow
  cudaMemcpyFromSymbol(counted.data(), table, sizeof table); // expect: copy-overflow
  cudaMemcpyToSymbol(table, &listed[0], 12);                 // expect: copy-overflow
  cudaMemcpyFromSymbol(zeros, table, 32);

  float *replaced = new float[8], *open = new float[n];
  std::vector<float> grown(8), copied(counted);
  replaced = new float[LENGTH];
  grown.resize(LENGTH);
  cudaMemcpyToSymbol(table, replaced, sizeof table);
  cudaMemcpyToSymbol(table, open, sizeof table);
  cudaMemcpyToSymbol(table, grown.data(), sizeof table);
  cudaMemcpyToSymbol(table, copied.data(), 32);
}

struct Managed {
  float value;
  void *operator new(size_t);
};
__device__ Managed single;

void kinds(float *anywhere, std::vector<float> &values) {
  float local[4];
  Managed *managed = new Managed;
  cudaMemcpyToSymbol(table, local, 16, 0, cudaMemcpyDeviceToDevice);           // expect: copy-direction
  cudaMemcpyFromSymbol(values.data(), table, 16, 0, cudaMemcpyDeviceToDevice); // expect: copy-direction
  cudaMemcpyToSymbol(table, anywhere, 16, 0, cudaMemcpyDeviceToDevice);
  cudaMemcpyToSymbol(single, managed, 4, 0, cudaMemcpyDeviceToDevice);
}

void nowhere() {
  std::vector<float> empty, optional;
  double *unset, *tested = nullptr;
  cudaMemcpyFromSymbol(empty.data(), table, sizeof table); // expect: copy-overflow
  cudaMemcpyFromSymbol(unset, real, sizeof real);          // expect: copy-overflow
  if (tested) cudaMemcpyFromSymbol(tested, real, sizeof real);
  if (!optional.empty()) cudaMemcpyToSymbol(table, optional.data(), sizeof table);
}

__device__ int narrow;
long widths() {
  long unset, zero = 0;
  cudaMemcpyFromSymbol(&unset, narrow, sizeof narrow); // expect: suspicious-copy
  cudaMemcpyFromSymbol(&zero, narrow, sizeof narrow);
  return unset + zero;
}
