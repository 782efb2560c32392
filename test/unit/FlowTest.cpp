// Where an address gets to, along the paths that can be taken.
#include "Harness.h"
#include "gtest/gtest.h"

using namespace cusym::test;

/// \p Code after declarations that most cases need.
static Snippet withTable(const std::string &Code,
                         const char *File = __builtin_FILE(),
                         int Line = __builtin_LINE()) {
  return Snippet(R"(
    __constant__ float table[8];
    __device__ int x;
    float host[8];
    struct Args { const float *in; float *out; int n; };
    __global__ void byPointer(const float *);
    __global__ void byStruct(Args);
    bool unknown();
  )" + Code,
                 File, Line);
}

TEST(Definitions, AStoreToOneMemberHidesNoOther) {
  withTable(R"(
    void f(float *out) {
      Args args;
      args.in = $host_address^table;
      args.out = out;
      args.n = 8;
      byStruct<<<1, 1>>>(args);
    })")
      .expectReports();
}

TEST(Definitions, AStoreToTheSameMemberReplacesTheAddress) {
  withTable(R"(
    void f(float *real) {
      Args args{table, nullptr, 8};
      args.in = real;
      byStruct<<<1, 1>>>(args);
    })")
      .expectReports();
}

TEST(Definitions, FollowJumpsAndNotTheText) {
  withTable(R"(
    float skipped() {
      const float *p = host;
      goto use;
      p = table;
    use:
      return p[0];
    }
    float backwards() {
      const float *p = nullptr;
      goto set;
    use:
      return p[0];
    set:
      p = $host_read^table;
      goto use;
    }
    float nextPass(int n) {
      const float *p = host;
      float sum = 0;
      for (int i = 0; i < n; ++i) {
        sum += p[0];
        p = $host_read^table;
      }
      return sum;
    })")
      .expectReports();
}

TEST(Definitions, AThrowEndsItsPathAndAHandlerTakesItUp) {
  withTable(R"(
    float thrown(bool bad) {
      const float *p = host;
      if (bad) { p = table; throw 1; }
      return p[0];
    }
    float caught() {
      const float *p = nullptr;
      try { p = $host_read^table; throw 1; } catch (int) { return p[0]; }
      return 0;
    })")
      .expectReports();
}

TEST(Definitions, OneTestThatChoosesTwiceKeepsThePathsApart) {
  withTable(R"(
    float right(bool onGpu) {
      const float *p = host;
      if (onGpu) p = table;
      if (!onGpu) return p[0];
      cudaMemcpyToSymbol(static_cast<const void *>(p), host, 32);
      return 0;
    }
    void wrong(bool onGpu) {
      const float *p = host;
      if (onGpu) p = $host_address^table;
      if (onGpu) byPointer<<<1, 1>>>(p);
    })")
      .expectReports();
}

TEST(Definitions, ASwapMovesTheAddressToTheOtherPointer) {
  withTable(R"(
    #include <algorithm>
    void f(float *real, int n) {
      float *in = real, *out = $host_address^table;
      for (int i = 0; i < n; ++i) { byPointer<<<1, 1>>>(in); std::swap(in, out); }
      float *first = table, *second = real;
      std::swap(first, second);
      byPointer<<<1, 1>>>(first);
    })")
      .expectReports();
}

TEST(Definitions, AnAliasOrALambdaSeesEachValueInTurn) {
  withTable(R"(
    void f() {
      const void *p = $host_address^table;
      void *arguments[] = {&p};
      cudaLaunchKernel((void *)byPointer, 1, 1, arguments);
      p = &$host_address^x;
      cudaLaunchKernel((void *)byPointer, 1, 1, arguments);
      const float *q = $host_address^table;
      auto launch = [&] { byPointer<<<1, 1>>>(q); };
      launch();
      q = $host_address^table + 4;
      launch();
    })")
      .expectReports();
}

TEST(Definitions, AReferenceMemberLastsUntilTheDestructor) {
  withTable(R"(
    struct Counter {
      int &kept;
      Counter(int &kept) : kept(kept) {}
      ~Counter() { ++kept; }
    };
    void f() { Counter counter($host_write^x); })")
      .expectReports();
}

TEST(Constants, DecideBranches) {
  withTable(R"(
    enum class Backend { Cpu, Gpu };
    __host__ __device__ float pick(Backend where) {
      switch (where) {
      case Backend::Gpu: return table[0];
      default: return 0;
      }
    }
    void put(int &to, bool onGpu) {
      if (onGpu) cudaMemcpyToSymbol(to, host, 4); else to = 1;
    }
    float f() {
      put(x, true);
      put($host_write^x, false);
      int mode = 1;
      mode = 2;
      if (mode == 1) x = 1;
      if constexpr (sizeof(int) == 1) x = 2;
      return pick(Backend::Cpu);
    })")
      .expectReports();
}

TEST(Constants, ReachTheSizeOfACopy) {
  withTable(R"(
    void f(float *from) {
      size_t count = 4;
      cudaMemcpyToSymbol(table, from, count * sizeof(float));
      count *= 4;
      cudaMemcpyToSymbol(table, from, $copy_overflow^count * sizeof(float));
      if (unknown()) count = 8;
      cudaMemcpyToSymbol(table, from, count * sizeof(float));
    })")
      .expectReports();
}

TEST(Constants, AFaultBehindTheProgramsOwnTestsIsAFault) {
  withTable(R"(
    void f(bool yes) {
      if (unknown()) $host_write^x = 1;
      if (yes)
        if (!yes) $host_write^x = 2;
    })")
      .expectReports();
}

TEST(Constants, ACheckThatIsSeenToFailEndsThePath) {
  withTable(R"(
    void require(bool ok) { if (!ok) throw 1; }
    template <int N> void upload(const float *from) {
      require(N <= 8);
      cudaMemcpyToSymbol(table, from, N * sizeof(float));
    }
    void f(const float *from) {
      upload<16>(from);
      require(true);
      $host_write^x = 1;
    })")
      .expectReports();
}

TEST(BothSides, AFlagMustBeSeenToSendTheHostToTheVariable) {
  withTable(R"(
    struct Table {
      const float *own;
      __host__ __device__ float at(int i) const { return own ? own[i] : table[i]; }
    };
    __host__ __device__ float flagged(bool shared) { return shared ? $host_read^table[0] : 0; }
    __host__ __device__ float bounded(int i) {
      const bool inside = i < 8;
      return inside ? $host_read^table[i] : 0;
    }
    __host__ __device__ float computed(bool far) { return far ? $host_read^table[1] : 0; }
    float f(const Table &t, int i) {
      return t.at(i) + flagged(true) + computed(i > 4) + (unknown() ? bounded(i) : 0);
    })")
      .expectReports();
}

TEST(Doubt, ATestMayBeWhatKeepsADeviceAddressFromTheHost) {
  withTable(R"(
    float *lookUp() { float *p; cudaGetSymbolAddress((void **)&p, table); return p; }
    float staged() {
      float *p = unknown() ? lookUp() : host;
      if (unknown()) { cudaMemcpy(host, p, 32, cudaMemcpyDefault); p = host; }
      return p[0];
    }
    void release(float *fixed) {
      float *p = lookUp();
      if (p != fixed) cudaFree(p);
    }
    float plain() {
      float *p;
      cudaGetSymbolAddress((void **)&p, x);
      return unknown() ? $device_address_misuse^p[0] : 0;
    })")
      .expectReports();
}

TEST(Staging, IsSeenThroughTablesAndWrappers) {
  withTable(R"(
    __device__ int y, z, w;
    template <class T> void set(T &symbol, const T &value) { cudaMemcpyToSymbol(symbol, &value, sizeof value); }
    template <class T> void commit(const T &symbol) {
      void *address;
      cudaGetSymbolAddress(&address, symbol);
      cudaMemcpy(address, &symbol, sizeof symbol, cudaMemcpyHostToDevice);
    }
    void f() {
      x = y = z = w = 1;
      commit(w);
      const void *all[] = {&x, &y};
      for (const void *each : all) cudaMemcpyToSymbol(each, each, sizeof(int));
      set(z, z);
    })")
      .expectReports();
}

TEST(Exemptions, ConcernOnlyTheirOwnVariable) {
  withTable(R"(
    __device__ int bits, count;
    __device__ unsigned long long packed, total;
    __global__ void k(float v) {
      atomicMax(&bits, __float_as_int(v));
      atomicMax(&packed, (unsigned long long)v << 32 | threadIdx.x);
      atomicAdd(&count, 1);
      atomicAdd(&total, 1);
    }
    void f(float *from) {
      float top, wrong;
      cudaMemcpyFromSymbol(&top, bits, sizeof top);
      cudaMemcpyFromSymbol($suspicious_copy^&wrong, count, sizeof wrong);
      unsigned long long low = 0, sum = 0;
      cudaMemcpyFromSymbol(&low, packed, sizeof(int));
      cudaMemcpyFromSymbol(&sum, total, $suspicious_copy^sizeof(int));
      size_t room = 0;
      cudaGetSymbolSize(&room, table);
      if (64 <= room) cudaMemcpyToSymbol(table, from, 64);
      cudaMemcpyToSymbol(x, from, $copy_overflow^sizeof(float) * 2);
    })")
      .expectReports();
}

TEST(Runtime, EveryFormOfLaunchTakesDeviceMemory) {
  withTable(R"(
    void f(cudaLaunchConfig_t *config, cudaGraph_t graph) {
      cudaLaunchKernelEx(config, byPointer, $host_address^table);
      const float *a = $host_address^table, *b = $host_address^table, *c = $host_address^table;
      void *forC[] = {&a}, *forAll[] = {&b}, *forNode[] = {&c};
      cudaLaunchKernelExC(config, (void *)byPointer, forC);
      cudaLaunchCooperativeKernel((void *)byPointer, 1, 1, forAll);
      cudaKernelNodeParams params = {};
      params.kernelParams = forNode;
      params.func = (void *)byPointer;
      cudaGraphNode_t node;
      cudaGraphAddKernelNode(&node, graph, nullptr, 0, &params);
    })")
      .expectReports();
}

TEST(Runtime, DescribedCopiesAndFillsTakeDeviceMemory) {
  withTable(R"(
    void f(cudaGraph_t graph) {
      cudaMemcpy3DParms copy = {};
      copy.dstPtr = make_cudaPitchedPtr($host_address^table, 32, 8, 1);
      copy.srcPtr = make_cudaPitchedPtr(host, 32, 8, 1);
      copy.kind = cudaMemcpyHostToDevice;
      cudaMemcpy3D(&copy);
      cudaMemsetParams fill = {};
      fill.dst = &$host_address^x;
      cudaGraphNode_t node;
      cudaGraphAddMemsetNode(&node, graph, nullptr, 0, &fill);
    })")
      .expectReports();
}

TEST(Runtime, ThePerThreadSpellingsAreTheSameFunctions) {
  withTable(R"(
    void f() {
      cudaMemset($host_address^table, 0, 32);
      cudaMemcpyToSymbol(static_cast<const void *>(&x), host, $copy_overflow^8);
    })")
      .flags({"--default-stream", "per-thread"})
      .checks("-*suspicious-copy")
      .expectReports();
}

TEST(Libraries, AnUnlistedFunctionIsNeitherHostNorDeviceCode) {
  withTable(R"(
    #include <vendor.h>
    void f() { vendor_upload(table, 8); d_memcpy(table, host, 32); })")
      .systemHeader("vendor.h",
                    "void vendor_upload(float *devPtr, int n);\nvoid "
                    "d_memcpy(void *dst, const void *src, int n);")
      .expectReports();
}

TEST(Libraries, AreKnownThroughAnyIncludePath) {
  const std::string Code =
      "#include <lib/nccl.h>\nvoid f() { ncclBcast($host_address^table, 8); }";
  const char *Header = R"(extern "C" int ncclBcast(void *, size_t);)";
  withTable(Code).header("lib/nccl.h", Header).expectReports();
  withTable(Code).systemHeader("lib/nccl.h", Header).expectReports();
}

TEST(SelfChecks, HideNoReadOfAShadow) {
  Snippet(R"(
    enum Mode { Off, On };
    __device__ Mode mode;
    __device__ int x, y;
    __host__ __device__ int get() {
      if ($host_read^mode != On) return 1;
      return $host_read^y;
    }
    static int setAndGet(const int &symbol, int value) {
      cudaMemcpyToSymbol(symbol, &value, sizeof value);
      if (value != 42) return 1;
      return symbol;
    }
    int f(int value) { return get() + setAndGet($host_read^x, value); })")
      .expectReports();
}

TEST(SelfChecks, AreNotTestsThatChooseWhatAnAddressIsFor) {
  Snippet(R"(
    __device__ int x;
    static int put(int &to, int where, int value) {
      if (where != 0) {
        cudaMemcpyToSymbol(to, &value, sizeof value);
        return 1;
      }
      to = value;
      return 0;
    }
    int f(int where) { return put(x, where, 1); })")
      .expectReports();
}

TEST(Intent, AnIntegerOfAPointersSizeMayHoldOne) {
  Snippet(R"(
    #include <vector>
    __device__ unsigned long *counters;
    void element(const std::vector<unsigned long> &all, int i) {
      cudaMemcpyToSymbol(counters, &all[i], sizeof(unsigned long));
      cudaMemcpyToSymbol(counters, all.data() + i, sizeof counters);
      cudaMemcpyToSymbol(counters, $suspicious_copy^all.data(), 32);
    }
    void slot(const unsigned long *kept) {
      cudaMemcpyToSymbol(counters, kept, sizeof *kept);
      cudaMemcpyToSymbol(counters, kept, sizeof(void *));
    }
    void buffer(unsigned long *given) {
      cudaMemcpyToSymbol(counters, $suspicious_copy^given, sizeof(void *));
    })")
      .expectReports();
}

TEST(Intent, AnOffsetCountsBytesWhereOtherCodeSaysSo) {
  Snippet(R"(
    __constant__ unsigned named[64], sized[64], cast[64], shifted[64], two[64];
    __constant__ unsigned plain[64], indexed[64];
    __device__ unsigned load(const unsigned *words, int at) {
      return __funnelshift_r(words[at / 4], words[at / 4 + 1], at % 4 * 8);
    }
    constexpr int At = 39, Slot = 39;
    struct Head { char tag[7]; };
    __global__ void k(unsigned *out, int i) {
      out[0] = named[At / 4 + i] + sized[i] + plain[Slot];
      out[1] = reinterpret_cast<const unsigned char *>(cast)[i];
      out[2] = shifted[i] >> 24 | shifted[i + 1] << 8;
      out[3] = __funnelshift_r(two[9], two[10], 24) + load(indexed, i);
    }
    void f(unsigned nonce) {
      cudaMemcpyToSymbol(named, &nonce, 4, At);
      cudaMemcpyToSymbol(sized, &nonce, 4, sizeof(Head));
      cudaMemcpyToSymbol(cast, &nonce, 4, 39);
      cudaMemcpyToSymbol(shifted, &nonce, 4, 39);
      cudaMemcpyToSymbol(two, &nonce, 4, 39);
      cudaMemcpyToSymbol(indexed, &nonce, 4, 39);
      cudaMemcpyToSymbol(plain, &nonce, 4, $suspicious_copy^Slot);
    })")
      .expectReports();
}

TEST(Intent, ADeviceAddressMayGiveAVariableAnotherType) {
  Snippet(R"(
    __device__ double scratch, untyped, mean;
    template <class T> __global__ void sum(T *total) { *total += 1; }
    __global__ void sumAny(void *total) { *static_cast<float *>(total) += 1; }
    float f() {
      void *a, *b, *c;
      cudaGetSymbolAddress(&a, scratch);
      cudaGetSymbolAddress(&b, untyped);
      cudaGetSymbolAddress(&c, mean);
      sum<<<1, 1>>>(static_cast<float *>(a));
      sumAny<<<1, 1>>>(b);
      sum<<<1, 1>>>(static_cast<double *>(c));
      float total;
      cudaMemcpyFromSymbol(&total, scratch, sizeof total);
      cudaMemcpyFromSymbol(&total, untyped, sizeof total);
      cudaMemcpyFromSymbol($suspicious_copy^&total, mean, sizeof total);
      return total;
    })")
      .expectReports();
}

TEST(Intent, ASymbolCallMayBeMeantToFail) {
  Snippet(R"(
    int onHost;
    bool probe() {
      size_t size;
      return cudaGetSymbolSize(&size, onHost) != cudaSuccess;
    }
    int selfTest(int v) {
      const cudaError_t status = cudaMemcpyToSymbol(onHost, &v, sizeof v);
      if (status != cudaErrorInvalidSymbol) return 1;
      return 0;
    }
    void explained(int v) {
      if (cudaMemcpyToSymbol($invalid_argument^onHost, &v, sizeof v) ==
          cudaErrorInvalidSymbol)
        printf("why?");
    }
    size_t wanted() {
      size_t size;
      if (cudaGetSymbolSize(&size, $invalid_argument^onHost) != cudaSuccess)
        return 0;
      return size;
    })")
      .expectReports();
}

TEST(Constants, AnIndexThatIsAlwaysZeroLeavesTheSymbolWhole) {
  withTable(R"(
    static int first;
    void put(int i) { cudaMemcpyToSymbol(table[i], host, 4); }
    void pass(int i) { put(i); }
    void any(int i) { cudaMemcpyToSymbol($invalid_argument^table[i], host, 4); }
    int main(int argc, char **) {
      pass(0), any(0), any(argc);
      cudaMemcpyToSymbol(table[first], host, 4);
      for (int i = 0; i < 1; ++i) cudaMemcpyToSymbol(table[i], host, 4);
      for (int i = 0; i < 2; ++i)
        cudaMemcpyToSymbol($invalid_argument^table[i], host, 4);
    })")
      .expectReports();
}

TEST(Constants, AGlobalThatNothingChangesKeepsItsValue) {
  withTable(R"(
    static bool never, always = true, sometimes, lent;
    bool shared = false;
    bool *lend() { return &lent; }
    void f() {
      if (never || !always) x = 1;
      if (sometimes) $host_write^x = 2;
      if (lent) $host_write^x = 3;
      if (shared) $host_write^x = 4;
      sometimes = unknown();
    })")
      .expectReports();
}

TEST(Constants, OnlyAnotherFileCanChangeAGlobalThatThisOneLeavesAlone) {
  const std::string Head = "__device__ int x;\nbool onHost = false;\n";
  Snippet(Head + "int main() { if (onHost) x = 1; }").expectReports();
  Snippet(Head + "void parse();\n"
                 "int main() { parse(); if (onHost) $host_write^x = 1; }")
      .expectReports();
}

TEST(Execution, InstantiatingAClassCallsNoMember) {
  withTable(R"(
    template <int *Target> struct Setting {
      static void unused() { *Target = 1; }
      static void used() { *$host_write^Target = 2; }
    };
    template struct Setting<&x>;
    void f() { Setting<&x>::used(); }
    // A library's users may call this.
    template <class T> struct Solver { void set(T v) { $host_write^x = v; } };
    template struct Solver<int>;)")
      .expectReports();
}

TEST(Kernels, AnAddressThatIsNeverFollowedDoesNoHarm) {
  withTable(R"(
    __device__ bool has(const float *p) { return p != nullptr; }
    __global__ void tests(const float *p, int *out) { *out = has(p); }
    __global__ void prints(const float *p) { printf("%p", p); }
    __global__ void maybe(const float *p, bool use, float *out) {
      *out = use ? *p : 0;
    }
    __global__ void range(float *p, float *end) { while (p != end) *p++ = 0; }
    __global__ void stub(const float *) {}
    __global__ void hidden(const float *p, float *out) {
      *out = 0;
    #ifdef __CUDA_ARCH__
      *out = *p;
    #endif
    }
    void f(int *flag, float *out) {
      tests<<<1, 1>>>(table, flag);
      prints<<<1, 1>>>(table);
      maybe<<<1, 1>>>(table, false, out);
      maybe<<<1, 1>>>($host_address^table, unknown(), out);
      range<<<1, 1>>>(out, $host_address^table + 8);
      stub<<<1, 1>>>($host_address^table);
      hidden<<<1, 1>>>($host_address^table, out);
    })")
      .expectReports();
}

TEST(Staging, AShadowMayKeepTheValueThatIsUploaded) {
  withTable(R"(
    __device__ int copied, other, counted, tested;
    __global__ void k() { ++counted; }
    int f(int v, int w) {
      x = v;
      cudaMemcpyToSymbol(x, &v, sizeof v);
      copied = 5;
      const int now = copied;
      cudaMemcpyToSymbol(copied, &now, sizeof now);
      for (int i = 0; i < 8; ++i) table[i] = host[i];
      cudaMemcpyToSymbol(table, host, sizeof host);
      $host_write^other = w;
      cudaMemcpyToSymbol(other, &v, sizeof v);
      $host_write^tested = v;
      if (unknown()) cudaMemcpyToSymbol(tested, &v, sizeof v);
      $host_write^counted = v;
      cudaMemcpyToSymbol(counted, &v, sizeof v);
      k<<<1, 1>>>();
      return x + table[1] + $host_read^counted;
    })")
      .expectReports();
}

TEST(Kernels, ConstantArgumentsMayKeepThemFromAVariable) {
  Snippet(R"(
    extern __constant__ float unread;
    extern __constant__ float $separate_copies^scale;
    __device__ float get(bool a, bool b) {
      return (a ? unread : 0) + (b ? scale : 0);
    }
    __global__ void k(float *out, bool a) { *out = get(a, true); }
    void f(float *out) { k<<<1, 1>>>(out, false); })")
      .flags({"-std=c++17", "-c"})
      .expectReports();
}
