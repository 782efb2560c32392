// The checks that read a simulation. Each case sets a fault beside the nearest
// code that is right.
#include "Harness.h"
#include "gtest/gtest.h"

using namespace cusym::test;

/// \p Code after declarations that most cases need.
static Snippet withKernel(const std::string &Code,
                          const char *File = __builtin_FILE(),
                          int Line = __builtin_LINE()) {
  return Snippet(R"(
    #include <cstdlib>
    __constant__ int gain;
    static __global__ void amplify(int *p) { *p *= gain; }
    static __global__ void fill(int *p, int n) {
      const int i = blockIdx.x * blockDim.x + threadIdx.x;
      if (i < n) p[i] = i;
    }
    int *out;
    void unseen();
  )" + Code,
                 File, Line)
      .checks("cuda-memory-*");
}

TEST(NeverSet, AnUploadOnAnyPathExcuses) {
  withKernel(R"(
    int main(int argc, char **) {
      if (argc > 1) cudaMemcpyToSymbol(gain, &argc, 4);
      amplify<<<1, 1>>>(out);
    })")
      .expectReports();
  withKernel(R"(
    int main(int argc, char **) {
      if (sizeof(int) > 4) cudaMemcpyToSymbol(gain, &argc, 4);
      $never_set^amplify<<<1, 1>>>(out);
    })")
      .expectReports();
}

TEST(NeverSet, AFlagOfTheLaunchDecidesWhatTheKernelNeeds) {
  Snippet(R"(
    __device__ int *mask, *bias;
    __global__ void apply(int *p, bool masked, bool biased) {
      if (masked) *p &= *mask;
      if (biased) *p += *bias;
    }
    void run(int *p, bool biased) {
      apply<<<1, 1>>>(p, false, biased);
      $never_set^apply<<<1, 1>>>(p, true, biased);
    })")
      .expectReports();
}

TEST(NeverSet, ASetterThatOtherFilesOrOtherBuildsCanCallExcuses) {
  withKernel(R"(
    void set(int v) { cudaMemcpyToSymbol(gain, &v, 4); }
    int main() { amplify<<<1, 1>>>(out); })")
      .expectReports();
  withKernel(R"(
    int main(int argc, char **) {
    #ifdef TUNED
      cudaMemcpyToSymbol(gain, &argc, 4);
    #endif
      amplify<<<1, 1>>>(out);
    })")
      .expectReports();
}

TEST(NeverSet, ALibraryMayRunTheConstructorThatUploads) {
  auto With = [](const std::string &Making, const std::string &Mark) {
    return withKernel(R"(
      #include <map>
      #include <tuple>
      namespace {
      struct Context {
        int value = 2;
        Context() { cudaMemcpyToSymbol(gain, &value, 4); }
      };
      struct Plain { int value; Plain() : value(2) {} };
      }
      int main() {
        )" + Making + Mark +
                      "amplify<<<1, 1>>>(out); }");
  };
  With("std::map<int, Context> all; all[0];", "").expectReports();
  With("std::tuple<Context, int> both;", "").expectReports();
  With("std::map<int, Plain> all; all[0];", "$never_set^").expectReports();
}

TEST(NeverSet, DoesNotRepeatAHostWrite) {
  withKernel("int main() { $host_write^gain = 2; amplify<<<1, 1>>>(out); }")
      .expectReports();
}

TEST(WrongDevice, AResetUndoesAnUpload) {
  withKernel(R"(
    int main(int argc, char **) {
      $wrong_device^cudaMemcpyToSymbol(gain, &argc, 4);
      cudaDeviceReset();
      amplify<<<1, 1>>>(out);
    })")
      .expectReports();
}

TEST(WrongDevice, EachThreadHasItsOwnThreadLocalFlag) {
  auto WithFlag = [](const std::string &Storage, const std::string &Mark) {
    return withKernel(R"(
      #include <thread>
      static void work(int device) {
        cudaSetDevice(device);
        static )" + Storage +
                      R"( bool done;
        if (!done) )" +
                      Mark +
                      R"(cudaMemcpyToSymbol(gain, &device, 4);
        done = true;
        amplify<<<1, 1>>>(out);
      }
      int main() { std::thread(work, 0).join(); std::thread(work, 1).join(); })");
  };
  WithFlag("", "$wrong_device^").expectReports();
  WithFlag("thread_local", "").expectReports();
}

TEST(WrongDevice, AnEarlierCallMayHaveServedTheOtherDevice) {
  auto In = [](const std::string &Function, const std::string &Mark) {
    return withKernel("int " + Function + "(int value, char **) { " + Mark +
                      R"(cudaMemcpyToSymbol(gain, &value, 4);
      cudaSetDevice(1);
      amplify<<<1, 1>>>(out);
      return 0;
    })");
  };
  In("main", "$wrong_device^").expectReports();
  In("step", "").expectReports();
}

TEST(StreamOrder, AnythingThatMayWaitExcuses) {
  auto With = [](const std::string &Between, const std::string &Mark) {
    return withKernel(
        R"(
      int main(int argc, char **) {
        cudaStream_t s;
        cudaStreamCreate(&s);
        int *pinned;
        cudaMallocHost(&pinned, 8);
        )" +
        Mark +
        R"(cudaMemcpyFromSymbolAsync(pinned, gain, 4, 0, cudaMemcpyDeviceToHost, s);
        )" +
        Between + R"(
        return *pinned;
      })");
  };
  With("pinned[1] = 0;", "$stream_order^").expectReports();
  With("if (argc > 1) cudaStreamSynchronize(s);", "").expectReports();
  With("while (cudaStreamQuery(s) != cudaSuccess) {}", "").expectReports();
  With("unseen();", "").expectReports();
}

TEST(StreamOrder, AWaitMayBeInCodeThatALibraryRuns) {
  withKernel(R"(
    #include <algorithm>
    #include <any>
    #include <functional>
    #include <iostream>
    #include <memory>
    #include <vector>
    __device__ int hits;
    __global__ void count() { ++hits; }
    struct Drain {
      int tries;
      void operator()(cudaStream_t s) const { cudaStreamSynchronize(s); }
    };
    struct Waits { int id; ~Waits() { cudaDeviceSynchronize(); } };
    struct Derived : Waits { int more; };
    struct Copied {
      int id;
      Copied() = default;
      Copied(const Copied &) { cudaDeviceSynchronize(); }
    };
    struct Plain { int id; std::vector<Plain> parts; };
    #define START cudaStream_t s; int h = 0; \
      cudaStreamCreateWithFlags(&s, cudaStreamNonBlocking)
    #define LAUNCH count<<<1, 1, 0, s>>>()
    void deleter() {
      START; std::unique_ptr<CUstream_st, Drain> owner(s); LAUNCH; owner.reset();
      cudaMemcpyFromSymbol(&h, hits, 4);
    }
    void hiddenDeleter() {
      START; { std::shared_ptr<CUstream_st> owner(s, Drain()); LAUNCH; }
      cudaMemcpyFromSymbol(&h, hits, 4);
    }
    void hiddenObject() {
      START; std::any owner = Waits(); LAUNCH; owner.reset();
      cudaMemcpyFromSymbol(&h, hits, 4);
    }
    void base() {
      START; { auto owner = std::make_unique<Derived>(); LAUNCH; }
      cudaMemcpyFromSymbol(&h, hits, 4);
    }
    void copy() {
      START; std::vector<Copied> a(1); LAUNCH; std::vector<Copied> b = a;
      cudaMemcpyFromSymbol(&h, hits, 4);
    }
    void pointee(Waits *w) {
      START; LAUNCH; std::destroy_at(w);
      cudaMemcpyFromSymbol(&h, hits, 4);
    }
    void callback() {
      START; LAUNCH; std::for_each(&h, &h + 1, [](int) { unseen(); });
      cudaMemcpyFromSymbol(&h, hits, 4);
    }
    void noWait() {
      START; std::vector<Plain> a(1); auto owner = std::make_unique<int>();
      LAUNCH; a.clear(); owner.reset();
      std::for_each(&h, &h + 1, [](int &x) { ++x; });
      std::cout << h << std::endl;
      $stream_order^cudaMemcpyFromSymbol(&h, hits, 4);
    })")
      .expectReports();
}

TEST(StreamOrder, ATestDuringACaptureMayBeWhatAvoidsTheCopy) {
  withKernel(R"(
    int main(int argc, char **) {
      cudaStream_t s;
      cudaStreamCreate(&s);
      cudaStreamBeginCapture(s, cudaStreamCaptureModeGlobal);
      cudaStreamCaptureStatus status;
      cudaStreamIsCapturing(s, &status);
      if (status == cudaStreamCaptureStatusNone) cudaMemcpyToSymbol(gain, &argc, 4);
    })")
      .expectReports();
}

TEST(Race, NeedsDataThatDiffers) {
  auto With = [](const std::string &Second, const std::string &Mark) {
    return withKernel(
        R"(
      static void process(int value, cudaStream_t s) {
        )" +
        Mark +
        R"(cudaMemcpyToSymbolAsync(gain, &value, 4, 0, cudaMemcpyHostToDevice, s);
        amplify<<<1, 1, 0, s>>>(out);
      }
      int main() {
        cudaStream_t a, b;
        cudaStreamCreate(&a);
        cudaStreamCreate(&b);
        process(3, a);
        cudaDeviceSynchronize();
        process(3, a);
        process()" +
        Second + ", b); }");
  };
  With("4", "$race^").expectReports();
  With("3", "").expectReports();
}

TEST(Race, TheOptionReportsFunctionsThatTakeAStream) {
  const std::string Code = R"(
    void open(int v, cudaStream_t s) {
      MARKcudaMemcpyToSymbolAsync(gain, &v, 4, 0, cudaMemcpyHostToDevice, s);
    }
    void guarded(int v, cudaStream_t s, cudaEvent_t last) {
      cudaStreamWaitEvent(s, last);
      cudaMemcpyToSymbolAsync(gain, &v, 4, 0, cudaMemcpyHostToDevice, s);
    })";
  const auto [Before, After] = llvm::StringRef(Code).split("MARK");
  withKernel((Before + After).str()).expectReports();
  withKernel((Before + "$race^" + After).str())
      .option("cuda-symbol.ConcurrentCallers", "true")
      .expectReports();
}

TEST(Memory, AKernelMustGetToTheHostPointer) {
  withKernel(R"(
    int main() {
      int host[4], moved[4], *device;
      cudaMalloc(&device, sizeof host);
      fill<<<1, 4>>>(host, 0);
      fill<<<1, 4>>>(moved + (device - moved), 4);
      fill<<<1, 4>>>($memory_host_pointer^host, 4);
    })")
      .expectReports();
}

TEST(Memory, UnseenCodeMayPinWhatItIsGiven) {
  withKernel(R"(
    void prepare(int *);
    int main() {
      int *given = new int[4], *kept = new int[4];
      prepare(given);
      fill<<<1, 4>>>(given, 4);
      fill<<<1, 4>>>($memory_host_pointer^kept, 4);
    })")
      .expectReports();
}

TEST(Memory, AFailureThatIsExpectedIsNoFault) {
  withKernel(R"(
    static void release(void *p) { if (cudaFree(p) != cudaSuccess) free(p); }
    int main() {
      release(malloc(8));
      $memory_wrong_free^cudaFree(malloc(8));
      return cudaFree(malloc(8)) == cudaErrorInvalidValue;
    })")
      .expectReports();
}

TEST(Memory, SizesThatShareAnUnknownAreCompared) {
  withKernel(R"(
    int main(int argc, char **argv) {
      const int n = argc > 1 ? atoi(argv[1]) : 64;
      int *device;
      cudaMalloc(&device, n + 2);
      cudaMemset(device, 0, n + 2);
      $memory_short_allocation^cudaMemset(device, 0, (n + 2) * sizeof(int));
    })")
      .expectReports();
}

TEST(Race, StreamsThatEachUploadRaceOnlyIfTheirValuesDiffer) {
  Snippet(R"(
    __device__ int2 origin, size;
    __global__ void k(int *out) { *out = origin.x + size.x; }
    int main() {
      for (int t = 0; t < 3; ++t) {
        cudaStream_t s;
        cudaStreamCreate(&s);
        const int2 own = make_int2(64 * t, 0), same = make_int2(64, 64);
        $race^cudaMemcpyToSymbolAsync(origin, &own, 8, 0, cudaMemcpyHostToDevice, s);
        cudaMemcpyToSymbolAsync(size, &same, 8, 0, cudaMemcpyHostToDevice, s);
        k<<<1, 1, 0, s>>>(nullptr);
      }
    })")
      .expectReports();
}

TEST(StreamOrder, AWaitDoesNotUseANameThatIsHidden) {
  const std::string Fixed = Snippet(R"(
    __device__ int best;
    int main() {
      cudaStream_t stream, other;
      int *pinned;
      cudaStreamCreate(&stream);
      cudaStreamCreate(&other);
      cudaMallocHost(&pinned, 4);
      cudaMemcpyFromSymbolAsync(pinned, best, 4, 0, cudaMemcpyDeviceToHost, stream);
      {
        cudaStream_t stream = other;
        return *pinned;
      }
    })")
                                .suggested();
  EXPECT_NE(Fixed.find("cudaDeviceSynchronize()"), std::string::npos) << Fixed;
}

TEST(NeverSet, ASelfCheckThatALostWriteFailsHidesNothing) {
  Snippet(R"(
    __device__ int x, out;
    __constant__ int gain;
    __global__ void amplify() { out *= gain; }
    int main() {
      int seen = 0;
      cudaMemcpyToSymbol(x, &seen, sizeof seen);
      $host_write^x = 42;
      cudaMemcpyFromSymbol(&seen, x, sizeof seen);
      if (seen != 42) return 1;
      $never_set^amplify<<<1, 1>>>();
    })")
      .expectReports();
}

TEST(HostPointer, EitherOfTwoHostFunctionsIsOfNoUse) {
  Snippet(R"(
    __host__ __device__ int one() { return 1; }
    __host__ __device__ int two() { return 2; }
    __constant__ int (*chosen)();
    __global__ void k(int *out) { *out = chosen(); }
    int main(int argc, char **) {
      int (*f)() = one;
      if (argc > 1)
        f = two;
      $host_pointer^cudaMemcpyToSymbol(chosen, &f, sizeof f);
      k<<<1, 1>>>(nullptr);
    })")
      .expectReports();
}

TEST(Memory, AStructThatWrapsAPointerIsNotTheMemory) {
  withKernel(R"(
    int main() {
      const cudaExtent extent = make_cudaExtent(16, 4, 4);
      cudaPitchedPtr volume;
      cudaMalloc3D(&volume, extent);
      cudaMemset3D(volume, 0, extent);
      volume.ptr = malloc(256);
      cudaMemset3D($memory_copy_direction^volume, 0, extent);
    })")
      .expectReports();
}

TEST(Memory, AnAlgorithmWithAPolicyMayRunOnTheDevice) {
  withKernel(R"(
    #include <algorithm>
    #include <execution>
    int main() {
      int *p;
      cudaMalloc(&p, 16);
      std::fill(std::execution::par, p, p + 4, 0);
      std::fill($memory_host_access^p, p + 4, 0);
    })")
      .expectReports();
}

TEST(Memory, AContainerReadsTheRangeThatItIsFilledFrom) {
  withKernel(R"(
    #include <vector>
    int main() {
      int *p, *q, *r;
      cudaMalloc(&p, 16);
      cudaMalloc(&q, 16);
      cudaMalloc(&r, 16);
      std::vector<int *> pointers{r, r + 2};
      std::vector<int> values($memory_host_access^p, p + 4);
      values.insert(values.end(), $memory_host_access^q, q + 4);
    })")
      .expectReports();
}

TEST(Memory, AFixNeedsTheRestOfTheProgramToAgree) {
  for (const char *Code : {R"(
         int host[4] = {1}, *device;
         cudaMalloc(&device, 16);
         cudaMemset(device, 0, 16);
         cudaMemcpy(host, device, 16, cudaMemcpyHostToDevice);)",
                           R"(
         int *host = (int *)malloc(64), *device;
         cudaMalloc(&device, 64);
         cudaMemcpy(host, device, 64 * sizeof(int), cudaMemcpyDeviceToHost);)",
                           R"(
         int *host = (int *)malloc(64);
         cudaFree(host);
         free(host);)"}) {
    const std::vector<cusym::Finding> Found =
        withKernel(std::string("int main() {") + Code + "}").findings();
    ASSERT_EQ(Found.size(), 1U) << Code;
    EXPECT_EQ(Found[0].Fix, cusym::FixKind::Guess) << Code;
  }
}

TEST(Simulation, DestroysMembersAndBasesOfAnyNumber) {
  withKernel(R"(
    struct Guard { ~Guard() { cudaSetDevice(1); } };
    struct Many { long a, b, c, d, e, f, g, h, i, j; Guard last; };
    int main(int argc, char **) {
      { Many many; $wrong_device^cudaMemcpyToSymbol(gain, &argc, 4); }
      amplify<<<1, 1>>>(out);
    })")
      .expectReports();
}

TEST(Simulation, ATestLimitsTheNumberThatItTests) {
  auto With = [](const std::string &Limit, const std::string &Mark) {
    return withKernel(R"(
      #include <algorithm>
      int main() {
        int count = 0;
        cudaGetDeviceCount(&count);
        )" + Limit + Mark +
                      R"(cudaMemcpyToSymbol(gain, &count, 4);
        for (int d = 0; d < count; ++d) {
          cudaSetDevice(d);
          amplify<<<1, 1>>>(out);
        }
      })");
  };
  for (const char *Limit :
       {"if (count > 1) count = 1;", "count = count >= 2 ? 1 : count;",
        "count = std::min(count, 1);", "if (count != 1) return 1;"})
    With(Limit, "").expectReports();
  With("if (count > 2) count = 2;", "$wrong_device^").expectReports();
}

TEST(Simulation, ATestThatIsRepeatedTurnsOutAsBefore) {
  auto With = [](const std::string &First, const std::string &Second,
                 const std::string &Mark) {
    return withKernel("static void drop(void *p, int n, int most) { if (" +
                      Second + ") cudaFreeHost(p); else " + Mark +
                      R"(free(p); }
      void run(int n, int most) {
        void *p;
        if ()" + First +
                      R"() { cudaMallocHost(&p, n); drop(p, n, most); }
        else drop(malloc(n), n, most);
      })");
  };
  With("n >= 1024", "n * 4 > 4092", "").expectReports();
  With("n >= 1024", "n / 2 >= 512", "").expectReports();
  With("n > most", "!(most >= n)", "").expectReports();
  With("n * 0.5 > most", "n * 0.5 > most", "").expectReports();
  With("n >= 1024", "n >= 2048", "$memory_wrong_free^").expectReports();
}

TEST(NeverSet, OnlyTheThreadsOfTheLaunchCount) {
  auto With = [](const std::string &Shape, const std::string &Mark) {
    return Snippet(R"(
      __device__ int *spill;
      __global__ void k(int *p) {
        const int i = blockIdx.x * blockDim.x + threadIdx.x;
        const int from = blockDim.x - 1 - threadIdx.x;
        p[i] = i < 64 ? 0 : spill[i - 64];
        if (from >= 64 || threadIdx.y > 0) *spill = 1;
        for (int j = threadIdx.x; j < blockDim.x; j += 32)
          if (j >= 64) *spill = 2;
      }
      void run(int *p) { )" +
                   Mark + "k<<<" + Shape + ">>>(p); }");
  };
  With("1, 64", "").expectReports();
  With("dim3(2, 5), 32", "").expectReports();
  With("3, 32", "$never_set^").expectReports();
  With("1, dim3(8, 2)", "$never_set^").expectReports();
}

TEST(NeverSet, ATableThatMayBeEmptyNeedsNoValue) {
  auto With = [](const std::string &Work, const std::string &Count,
                 const std::string &Mark) {
    return Snippet(R"(
      #include <cstdlib>
      __constant__ const int *table;
      __constant__ int entries = 0;
      int counted();
      __global__ void k(int *p, int n) { )" +
                   Work + " }\nint main(int, char **argv) { " + Mark +
                   "k<<<1, 8>>>(nullptr, " + Count + "); }");
  };
  for (const char *Work : {"for (int i = 0; i < n; ++i) *p += table[i];",
                           "if (n <= 0) return; *p = *table;"}) {
    With(Work, "counted()", "").expectReports();
    With(Work, "atoi(argv[1])", "$never_set^").expectReports();
    With(Work, "4", "$never_set^").expectReports();
  }
  With("if (threadIdx.x < entries) *p = *table;", "4", "").expectReports();
}

TEST(NeverSet, AViewFollowsItsPointerOnlyIfItHasALength) {
  auto With = [](const std::string &Length, const std::string &Mark) {
    return Snippet(R"(
      #include <view.h>
      __constant__ const int *table;
      __global__ void k(int *p) { *p = view(table, )" +
                   Length + ").sum(); }\nvoid run(int *p) { " + Mark +
                   "k<<<1, 8>>>(p); }")
        .systemHeader("view.h", R"(struct view {
          __device__ view(const int *, int);
          __device__ int sum() const;
        };)");
  };
  With("0", "").expectReports();
  With("*p", "").expectReports();
  With("4", "$never_set^").expectReports();
}

TEST(NeverSet, AResultThatIsNotUsedNeedsNothing) {
  for (const std::string Work :
       {"const int a = *p * gain, b = a + 1; *p = scale ? b : 0;",
        "int a = *p * gain; if (!scale) a = 0; *p = a;",
        "int a = 0; for (int i = 0; i < 8; ++i) a += gain; if (scale) *p = a;"})
    for (const std::string Launch :
         {"k<<<1, 1>>>(out, false);", "$never_set^k<<<1, 1>>>(out, true);"})
      withKernel("__global__ void k(int *p, bool scale) {" + Work +
                 "} int main() {" + Launch + "}")
          .expectReports();
}

TEST(NeverSet, AHandlerMayUploadWhatAFirstAttemptLacks) {
  auto With = [](const std::string &Code) {
    return Snippet(R"(
      #include <map>
      static __device__ int *weights;
      static __global__ void k(int *p) { *p = *weights; }
      static std::map<int, int> loaded;
      static void load() {
        int *p;
        cudaMalloc(&p, 4);
        cudaMemcpyToSymbol(weights, &p, sizeof p);
      }
      static void run() { k<<<1, loaded.at(0)>>>(nullptr); }
      int main() { )" +
                   Code + "}");
  };
  With("try { run(); } catch (...) { load(); run(); }").expectReports();
  With("try { loaded.at(1); } catch (...) { load(); } run();").expectReports();
  With("try { $never_set^k<<<1, 1>>>(nullptr); } catch (...) { load(); }")
      .expectReports();
}

TEST(StreamOrder, AKernelMayWaitForAFlag) {
  auto With = [](const std::string &Wait, const std::string &Mark) {
    return withKernel(
        R"(
      __device__ int ready;
      __global__ void consume(int *p) { )" +
        Wait + R"( *p = gain; }
      int main(int argc, char **) {
        cudaStream_t a, b;
        cudaStreamCreate(&a);
        cudaStreamCreate(&b);
        )" +
        Mark +
        R"(cudaMemcpyToSymbolAsync(gain, &argc, 4, 0, cudaMemcpyDefault, a);
        cudaMemcpyToSymbolAsync(ready, &argc, 4, 0, cudaMemcpyDefault, a);
        consume<<<1, 1, 0, b>>>(out);
      })");
  };
  With("while (!*(volatile int *)&ready) {}", "").expectReports();
  With("do {} while (atomicAdd(&ready, 0) == 0);", "").expectReports();
  With("for (;;) if (atomicOr(&ready, 0)) break;", "").expectReports();
  With("for (int i = 0; i < 999 && !*(volatile int *)&ready; ++i) {}", "")
      .expectReports();
  With("while (clock64() < 1000) {}", "$stream_order^").expectReports();
  With("do { *p = atomicAdd(p, 1); } while (0);", "$stream_order^")
      .expectReports();
}

TEST(StreamOrder, AHostFunctionMayHoldAnUploadBack) {
  withKernel(R"(
    void gate(void *);
    int main() {
      cudaStream_t s;
      int *pinned;
      cudaStreamCreate(&s);
      cudaMallocHost(&pinned, 4);
      cudaLaunchHostFunc(s, gate, nullptr);
      cudaMemcpyToSymbolAsync(gain, pinned, 4, 0, cudaMemcpyDefault, s);
      *pinned = 1;
      cudaDeviceSynchronize();
      $stream_order^cudaMemcpyToSymbolAsync(gain, pinned, 4, 0, cudaMemcpyDefault, s);
      *pinned = 2;
    })")
      .expectReports();
}

TEST(Memory, AnEarlyReturnOnTheInputHidesNothing) {
  auto With = [](const std::string &Test, const std::string &Mark) {
    return withKernel(R"(
      #include <cstdio>
      int main(int argc, char **argv) {
        int *host = new int[4];
        cudaPointerAttributes is;
        cudaPointerGetAttributes(&is, host);
        if ()" + Test +
                      ") return 1; fill<<<1, 4>>>(" + Mark + "host, 4); }");
  };
  With("argc != 2", "$memory_host_pointer^").expectReports();
  With("!fopen(argv[1], \"r\")", "$memory_host_pointer^").expectReports();
  With("is.type == cudaMemoryTypeUnregistered", "").expectReports();
}

TEST(HostPointer, UnseenCodeChangesOnlyTheVariablesThatItCanReach) {
  auto With = [](const std::string &Setter, const std::string &Mark) {
    return withKernel(R"(
      static __device__ int *table;
      __global__ void k(int *p) { *p = *table; }
      )" + Setter + R"(
      int main() {
        int *host = new int[4];
        )" + Mark + R"(cudaMemcpyToSymbol(table, &host, sizeof host);
        unseen();
        k<<<1, 1>>>(nullptr);
      })");
  };
  With("", "$host_pointer^").expectReports();
  With("void set(int *p) { cudaMemcpyToSymbol(table, &p, sizeof p); }", "")
      .expectReports();
}
