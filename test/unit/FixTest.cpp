// What a certain fix promises, and how it reads.
#include "Harness.h"
#include "gtest/gtest.h"

using namespace cusym;
using namespace cusym::test;
using llvm::StringRef;

static Snippet withVariables(const std::string &Code,
                             const char *File = __builtin_FILE(),
                             int Line = __builtin_LINE()) {
  return Snippet(
      "#include <cstdio>\n#include <cstdlib>\n__device__ int x, table[8];\n"
      "__global__ void bump() { ++x; }\n__global__ void take(int *);\n" +
          Code,
      File, Line);
}

/// Expects \p Part \p Times in the repair of \p Code.
static void expectFixed(const std::string &Code, StringRef Part,
                        size_t Times = 1) {
  const std::string Fixed = withVariables(Code).fixed();
  EXPECT_EQ(StringRef(Fixed).count(Part), Times) << Part.str() << " in:\n"
                                                 << Fixed;
}

/// Expects no certain fix for \p Code, and \p Words in a guess or in the reason
/// for none.
static void expectWithheld(const std::string &Code, FixKind Kind,
                           StringRef Words) {
  const std::vector<Finding> Found = withVariables(Code).findings();
  ASSERT_FALSE(Found.empty()) << Code;
  EXPECT_EQ(Found[0].Fix, Kind) << Code;
  const std::string &Said =
      Kind == FixKind::Guess ? Found[0].FixText : Found[0].Notes.back().Message;
  EXPECT_TRUE(StringRef(Said).contains(Words)) << Said;
}

TEST(Order, AFixWaitsForTheStreamOfItsKernel) {
  const std::string Launch =
      "void start(cudaStream_t s) { bump<<<1, 1, 0, s>>>(); }\n";
  expectFixed("int f(cudaStream_t s) { bump<<<1, 1, 0, s>>>(); return x; }",
              "cudaStreamSynchronize(s)");
  expectFixed(Launch + "int f(cudaStream_t s) { start(s); return x; }",
              "cudaDeviceSynchronize()");
  expectFixed(Launch + "int f(cudaStream_t s) { start(s); "
                       "cudaStreamSynchronize(s); return x; }",
              "Synchronize");
  expectFixed(Launch + "static int get() { return x; }\nint f(cudaStream_t s) "
                       "{ start(s); return get(); }",
              "cudaDeviceSynchronize()");
  expectFixed("int f(cudaStream_t s) { bump<<<1, 1, 0, s>>>(); "
              "cudaStreamDestroy(s); return x; }",
              "cudaDeviceSynchronize()");
  expectFixed("int f(cudaStream_t s, cudaStream_t t) { bump<<<1, 1, 0, s>>>(); "
              "cudaStreamSynchronize(t); return x; }",
              "cudaStreamSynchronize(s)");
}

TEST(Order, OnlyAWaitThatIsSeenToCoverTheWorkCounts) {
  for (const char *Body :
       {"bump<<<1, 1, 0, s[0]>>>(); bump<<<1, 1, 0, s[1]>>>(); "
        "cudaStreamSynchronize(s[1]);",
        "bump<<<1, 1, 0, s[0]>>>(); cudaEventSynchronize(nullptr);",
        "cudaStream_t t = s[0]; bump<<<1, 1, 0, t>>>(); t = s[1]; "
        "cudaStreamSynchronize(t);",
        "cudaStream_t t; if (s) { t = s[0]; bump<<<1, 1, 0, t>>>(); }"})
    expectFixed("int f(cudaStream_t *s) { " + std::string(Body) +
                    " return x; }",
                "cudaDeviceSynchronize()");
}

TEST(Order, AFixDoesNotWaitWhereACopyDoes) {
  for (const char *Body :
       {"bump<<<1, 1>>>(); return x;",
        "cudaStream_t own; cudaStreamCreate(&own); bump<<<1, 1, 0, own>>>(); "
        "return x;",
        "bump<<<1, 1, 0, s>>>(); return table[0];",
        "bump<<<1, 1, 0, s>>>(); cudaDeviceSynchronize(); return x;"})
    expectFixed("int f(cudaStream_t s) { " + std::string(Body) + " }",
                "cudaStreamSynchronize", 0);
}

TEST(Order, AWaitThatHasNoPlaceIsAnAssumption) {
  expectWithheld(
      "void f(cudaStream_t s) { while (x < 9) bump<<<1, 1, 0, s>>>(); }",
      FixKind::Guess, "have finished");
}

TEST(Order, NothingQueuesBehindAKernelThatPolls) {
  expectWithheld(R"(
    __device__ volatile int stop;
    __global__ void serve() { while (!stop) {} }
    void f() { serve<<<1, 1>>>(); x = 1; stop = 1; })",
                 FixKind::None, "waiting for the host");
}

TEST(Order, APollMayBeInACalleeAndThroughAPointer) {
  expectWithheld(R"(
    __device__ int stop;
    __device__ bool isSet(volatile int *flag) { return *flag; }
    __global__ void serve() { while (!isSet(&stop)) {} }
    void f(int one) { serve<<<1, 1>>>(); x = 1; cudaMemcpyToSymbolAsync(stop, &one, 4); })",
                 FixKind::None, "waiting for the host");
  expectFixed("__global__ void drain() { while (atomicAdd(&x, 1) < 9) {} "
              "}\nvoid f() { drain<<<1, 1>>>(); x = 0; }",
              "cudaMemcpyToSymbol");
}

TEST(Order, AMemsetStaysSynchronous) {
  expectFixed(
      "#include <cstring>\nvoid f() { memset(table, 0, sizeof table); }",
      "cudaStreamSynchronize(0)");
}

TEST(Order, ErrnoIsKeptOnlyWhereItIsReadNext) {
  const std::string Start =
      "#include <cerrno>\nbool f(const char *s) { x = strtol(s, 0, 10); ";
  expectFixed(Start + "return errno == 0; }", "errno = saved_errno");
  expectFixed(Start + "return true; }\nbool g() { f(\"\"); return errno; }",
              "errno = saved_errno");
  expectFixed(Start + "puts(s); return errno == 0; }", "saved_errno", 0);
}

TEST(Spans, ALoopThatMayLeaveOrYieldCopiesAtEachAccess) {
  for (const char *Step :
       {"unseen();", "pointer();", "if (n) throw n;", "while (*flag) {}"})
    expectFixed("void unseen();\nvoid f(int n, void (*pointer)(), volatile int "
                "*flag) {\n"
                "for (int i = 0; i < 8; ++i) { table[i] = i; " +
                    std::string(Step) + " } }",
                "i * sizeof(table[0])");
}

TEST(Spans, BytesThatAnotherThreadMayWriteAreNotWrittenBack) {
  const std::string Setter = "#include <thread>\n__device__ int2 both;\nvoid "
                             "set() { both.x = 1; both.x += 2; }\n";
  expectFixed(Setter, "int2 h_both");
  expectFixed(Setter + "void f() { std::thread(set).join(); }", "int2 h_both",
              0);
  expectWithheld("#include <algorithm>\n#include <thread>\nvoid sort() { "
                 "std::sort(table, table + 4); }\n"
                 "void f() { std::thread(sort).join(); }",
                 FixKind::Guess, "no other thread");
}

TEST(Spans, ALargeCopyIsNotOnTheStack) {
  expectFixed("__device__ int grid[64][64];\nint f(int r) { int sum = 0; for "
              "(int c = 0; c < 64; ++c) sum += grid[r][c]; return sum; }",
              "std::vector<std::array<int, 64>> h_grid(64)");
}

TEST(Spans, AnObjectThatPointsIntoItselfHasNoHostCopy) {
  expectWithheld(
      "struct Arena { int slots[2], *next; void reset() { next = slots; } };\n"
      "__device__ Arena arena;\nvoid f() { arena.reset(); }",
      FixKind::None, "outlives this code");
}

TEST(Context, WhatCannotBeSeenIsAssumedInAGuess) {
  expectWithheld(R"(
    void (*job)();
    void work() { x = 1; }
    void trampoline(void *) { job(); }
    void f() { job = work; cudaLaunchHostFunc(0, trampoline, nullptr); })",
                 FixKind::Guess, "stream callback");
  expectWithheld(R"(
    #ifdef __CUDACC__
    #define ON_DEVICE __device__
    #else
    #define ON_DEVICE
    #endif
    ON_DEVICE int y;
    void f() { y = 1; })",
                 FixKind::Guess, "without CUDA");
}

TEST(ErrorChecks, AreUsedOnlyIfTheyDoNothingOnSuccess) {
  auto Uses = [](const std::string &Definition, size_t Times) {
    expectFixed(
        "int count; bool verbose;\n" + Definition +
            "\nvoid g() { CHECK(cudaSetDevice(0)); }\nint f() { return x; }",
        "CHECK(cudaMemcpy", Times);
  };
  Uses("void CHECK(cudaError_t e, int line = __builtin_LINE()) { if (e == "
       "cudaSuccess) return; exit(line); }",
       1);
  Uses("#define CHECK(c) do { int e = (c); if (e) { ++count; puts(\"\"); } } "
       "while (0)",
       1);
  Uses("#define CHECK(c) do { ++count; if (c) abort(); } while (0)", 0);
  Uses("void CHECK(cudaError_t e) { if (verbose) puts(\"\"); if (e) abort(); }",
       0);
  Uses("void CHECK(cudaError_t e);", 0);
}

TEST(Names, TheProjectsOwnAreUsedOrTheFixIsAGuess) {
  const std::string Layer =
      "#define gpuMemcpyToSymbol cudaMemcpyToSymbol\nvoid g(int v) { "
      "gpuMemcpyToSymbol(table, &v, 4); }\n";
  expectFixed(Layer + "void f() { x = 1; }", "gpuMemcpyToSymbol(x");
  expectWithheld(Layer + "int f() { return x; }", FixKind::Guess,
                 "'cudaMemcpyFromSymbol'");
}

TEST(Reading, ARunOfStatementsSharesOneCopy) {
  const std::string Code =
      "void f(int n) {\n  x = n;\n  x *= 2;\n  take<<<x, 1>>>(nullptr);\n}";
  expectFixed(Code, "cudaMemcpyToSymbol");
  expectFixed(Code, "cudaMemcpyFromSymbol", 0);
}

TEST(Reading, AnAddressIsLookedUpOnceUnlessTheDeviceChanges) {
  const std::string Launch = "take<<<1, 1>>>(table);\n";
  expectFixed("void f() {\n" + Launch + Launch + "}", "(d_table)", 2);
  expectFixed("void f() {\n" + Launch + "cudaSetDevice(1);\n" + Launch + "}",
              "(*addressOfSymbol(table))", 2);
}

TEST(Reading, AHelperIsAddedOnceAndServesLaterFixes) {
  const std::string Once =
      withVariables(
          "namespace a {\nvoid f() { while (x) bump<<<1, 1>>>(); }\n}\n")
          .fixed();
  const std::string Twice =
      Snippet(Once + "void g() { while (x) bump<<<1, 1>>>(); }\n").fixed();
  EXPECT_EQ(StringRef(Twice).count("static T readSymbol("), 1U) << Twice;
  EXPECT_EQ(StringRef(Twice).count("while (readSymbol(x))"), 2U) << Twice;
  expectFixed("int readSymbol();\nvoid f() { while (x) bump<<<1, 1>>>(); }",
              "while (readCudaSymbol(x))");
}

TEST(Reading, TheProgramsNamesBreakNoFix) {
  expectFixed("#define T 256\nvoid f() { while (x) bump<<<1, T>>>(); }",
              "template <class T_>");
  expectFixed("void check(cudaError_t e) { if (e) abort(); }\nvoid g() { "
              "check(cudaSetDevice(0)); }\nvoid f(bool check) { x = check; }",
              "check(cudaMemcpy", 0);
}

TEST(Reading, AnOldValueStaysAValue) {
  expectFixed("void own(int &&);\nvoid own(const int &) = delete;\nvoid f() { "
              "own(x++); }",
              "own(fetchAddSymbol(x, 1))");
}

TEST(Reading, ATableThatNothingWritesNeedsNoCopy) {
  const std::string Table =
      "__constant__ int primes[2] = {2, 3};\n__global__ void k() { x = "
      "primes[x]; }\nint f(int i) { return primes[i]; }\n";
  expectFixed(Table, "#endif\nstatic int primes");
  expectFixed(Table + "#ifdef TUNED\nvoid g(int *p) { "
                      "cudaMemcpyToSymbol(primes, p, 8); }\n#endif\n",
              "cudaMemcpyFromSymbol");
}

TEST(Refusals, DoNotComeFromWhatCannotMatter) {
  for (const char *Code : {
           R"(template <bool On> int scaled(int v) { if (On) v *= x; return v; }
       int f() { return scaled<false>(1) + scaled<true>(1); })",
           R"(void f() {
         for (int i = 0; i < 2; ++i) { take<<<1, 1>>>(table); cudaDeviceReset(); }
       })",
           R"(struct Box {
         int *p;
         void set(int *q) { p = q; }
         void go() { take<<<1, 1>>>(p); }
       };
       void f(int *real) { Box b; b.set(table); b.go(); b.set(real); b.go(); })",
           R"(#define CHECK(call) (void)(call)
       void f(int host) { CHECK(cudaMemcpy(table, &host, 4, cudaMemcpyHostToDevice)); })"}) {
    const std::vector<Finding> Found =
        withVariables(Code)
            .flags({"--default-stream", "per-thread"})
            .findings();
    ASSERT_EQ(Found.size(), 1U) << Code;
    EXPECT_EQ(Found[0].Fix, FixKind::Certain) << Code;
  }
}
