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

static void expectCertain(const std::string &Code) {
  const std::vector<Finding> Found = withVariables(Code).findings();
  ASSERT_FALSE(Found.empty()) << Code;
  for (const Finding &F : Found)
    EXPECT_EQ(F.Fix, FixKind::Certain) << F.FixText << "\n" << Code;
}

static void expectGuess(const std::string &Code, StringRef Assumption) {
  expectWithheld(Code, FixKind::Guess, Assumption);
}

TEST(Order, AWaitIsOnlySuggested) {
  const std::string Start =
      "void start(cudaStream_t s) { bump<<<1, 1, 0, s>>>(); }\n"
      "int f(cudaStream_t *s) { ";
  for (const char *Body :
       {"bump<<<1, 1, 0, s[0]>>>();", "start(*s);",
        "bump<<<1, 1, 0, s[0]>>>(); cudaStreamDestroy(s[0]);",
        "bump<<<1, 1, 0, s[0]>>>(); bump<<<1, 1, 0, s[1]>>>(); "
        "cudaStreamSynchronize(s[1]);",
        "bump<<<1, 1, 0, s[0]>>>(); cudaEventSynchronize(nullptr);",
        "cudaStream_t t = s[0]; bump<<<1, 1, 0, t>>>(); t = s[1]; "
        "cudaStreamSynchronize(t);"}) {
    const std::string Code = Start + Body + " return x; }";
    expectGuess(Code, "wait for the device");
    const std::string Fixed = withVariables(Code).suggested();
    EXPECT_LT(Fixed.find("cudaDeviceSynchronize()"), Fixed.find("FromSymbol"))
        << Fixed;
  }
  expectGuess(
      "void f(cudaStream_t s) { while (x < 9) bump<<<1, 1, 0, s>>>(); }",
      "have finished");
}

TEST(Order, ACopyNeedsNoWaitForWorkThatItWaitsFor) {
  for (const char *Body :
       {"bump<<<1, 1>>>(); return x;",
        "cudaStream_t t; cudaStreamCreate(&t); bump<<<1,1,0,t>>>(); return x;",
        "bump<<<1, 1, 0, s>>>(); return table[0];",
        "bump<<<1, 1, 0, s>>>(); cudaStreamSynchronize(s); return x;",
        "bump<<<1, 1, 0, s>>>(); cudaDeviceSynchronize(); return x;"})
    expectCertain("int f(cudaStream_t s) { " + std::string(Body) + " }");
  expectCertain("int main() { cudaStream_t s[2]; for (auto &each : s) "
                "cudaStreamCreate(&each); bump<<<1, 1, 0, s[1]>>>(); "
                "return x; }");
}

TEST(Order, NothingQueuesBehindWorkThatWaitsForTheHost) {
  const std::string Server = R"(
    __device__ volatile int stop;
    __device__ bool isSet(volatile int *flag) { return *flag; }
    __global__ void serve(int *mail) { while (!stop && !isSet(mail)) {} })";
  expectWithheld(Server + "void f() { serve<<<1, 1>>>(nullptr); stop = 1; }",
                 FixKind::None, "waiting for the host");
  expectGuess(Server + "void f(int *m) { serve<<<1, 1>>>(m); x = 1; *m = 1; }",
              "waiting for the host");
  expectCertain(Server + "void f(int *m) { serve<<<1, 1>>>(m); *m = 1; "
                         "cudaDeviceSynchronize(); x = 1; }");
  expectGuess("#include <cuda/atomic>\n__global__ void serve(int *m) { "
              "cuda::atomic_ref<int>(*m).wait(0); }\nvoid f(int *m) { "
              "serve<<<1, 1>>>(m); x = 1; }",
              "waiting for the host");
  expectGuess("bool f() { bump<<<1, 1>>>(); return x && cudaStreamQuery(0); }",
              "alongside");
  expectGuess("void gate(void *);\nvoid f() { cudaLaunchHostFunc(0, gate, "
              "nullptr); x = 1; }",
              "waiting for the host");
  expectCertain("__global__ void drain() { while (atomicAdd(&x, 1) < 9) {} "
                "}\nvoid f() { drain<<<1, 1>>>(); x = 0; }");
}

TEST(Order, ACallThatMayChangeErrnoIsAGuess) {
  const std::string Start =
      "#include <cerrno>\nbool f(const char *s) { x = strtol(s, 0, 10); ";
  expectGuess(Start + "return errno == 0; }", "errno");
  expectGuess(Start + "return true; }\nbool g() { f(\"\"); return errno; }",
              "errno");
  expectCertain(Start + "puts(s); return errno == 0; }");
}

TEST(Order, AValueMustStayOnItsDevice) {
  const std::string Restart =
      "static void restart() { cudaDeviceReset(); bump<<<1, 1>>>(); }\n";
  expectGuess(Restart + "void f() { x = 1; restart(); }", "nor reset");
  expectGuess("int f() { bump<<<1, 1>>>(); cudaDeviceReset(); return x; }",
              "nor reset");
  expectGuess("void f(int d) { x = 5; cudaSetDevice(d); bump<<<1, 1>>>(); }",
              "neither changed");
  expectCertain("void f() { x = 1; bump<<<1, 1>>>(); cudaDeviceReset(); }");
  expectCertain("void f(int n) { for (int d = 0; d < n; ++d) { "
                "cudaSetDevice(d); x = d; bump<<<1, 1>>>(); } }");
}

TEST(Working, AVariableThatOnlyTheHostUsesIsSuggestedToBeItsOwn) {
  const std::string Code =
      "__device__ int own;\nint f() { own = 1; return own; }";
  expectGuess(Code, "only the host uses it");
  EXPECT_TRUE(
      StringRef(withVariables(Code).suggested()).contains("static int own;"));
  expectGuess("__device__ int own;\n__global__ void idle() { ++own; }\n"
              "int main() { own = 1; return own; }",
              "nothing uses it");
}

TEST(Working, TheHostMayKeepAValueOfItsOwn) {
  expectGuess("void f() { x = 1; }\nvoid g() { const int now = x; "
              "cudaMemcpyToSymbol(x, &now, sizeof now); }",
              "a value of its own");
  expectGuess("__host__ __device__ void count() { ++x; }\n__global__ void k() "
              "{ count(); }\nvoid f() { count(); }",
              "a value of its own");
  expectGuess("int f(int *p) { cudaMemcpy(&x, p, 4, cudaMemcpyDefault); "
              "bump<<<1, 1>>>(); return x; }",
              "a value of its own");
  expectCertain("int f() { x = 1; bump<<<1, 1>>>(); return x; }");
}

TEST(Working, AVariableThatNothingSetsIsZeroOnBothSides) {
  const std::string Use = "__global__ void k() { x = flag; }\n"
                          "int main() { k<<<1, 1>>>(); return flag; }";
  expectGuess("__device__ int flag;\n" + Use, "stays zero");
  expectCertain("__device__ int flag = 1;\n" + Use);
}

TEST(Working, AFallbackMustRunWithNoGpu) {
  for (const char *Body :
       {"x = 6; if (gpu) bump<<<1, 1>>>(); return x;",
        "x = 6; if (!gpu) return x; bump<<<1, 1>>>(); return 0;",
        "bump<<<1, 1>>>(); if (cudaGetLastError() != cudaSuccess) x = 6; "
        "return x;",
        "x = 6; cudaGetDeviceCount(&gpu); if (!gpu) return 0; "
        "bump<<<1, 1>>>(); return 0;"})
    expectGuess("int f(int gpu) { " + std::string(Body) + " }", "no GPU");
  expectCertain(
      "int f(int gpu) { cudaGetDeviceCount(&gpu); if (!gpu) return "
      "1; x = 6; if (gpu > 8) return 2; bump<<<1, 1>>>(); return x; }");
}

TEST(Working, ACallMayBeMeantToFail) {
  const std::string Start =
      "#include <cassert>\nint failed;\nvoid tally(cudaError_t e) { failed += "
      "e != cudaSuccess; }\nvoid check(cudaError_t);\nint f(int v) { ";
  const std::string Call = "cudaMemcpyToSymbol(&x, &v, 4)";
  for (const std::string &Body :
       {"tally(" + Call + ");", "assert(" + Call + " != cudaSuccess);",
        "if (" + Call + " == cudaSuccess) return 1;",
        "auto e = " + Call + "; failed = e != cudaErrorInvalidSymbol;"})
    expectGuess(Start + Body + " return 0; }", "not meant to fail");
  for (const std::string &Body :
       {"check(" + Call + ");", "assert(" + Call + " == cudaSuccess);",
        "if (" + Call + " != cudaSuccess) return 1;"})
    expectCertain(Start + Body + " return 0; }");
}

TEST(Working, AnAddressMayBeOnlyAName) {
  expectGuess("bool f(int *back) { take<<<1, 1>>>(&x); return back == &x; }",
              "hand it back");
}

TEST(Context, ACopyThatRunsOftenIsAGuess) {
  const std::string Get = "void unseen();\nstatic int get() { return x; }\n";
  for (const char *Code :
       {"void f(int n) { for (int i = 0; i < n; ++i) get(); }",
        "void f(int n) { while (n--) { x = n; unseen(); } }",
        "int f(int n) { return n ? get() + f(n - 1) : 0; }",
        "void f(int n) { while (n--) if (get()) bump<<<1, 1>>>(); }",
        "void f(int n) { while (n--) { for (int i = 0; i < 9; ++i) get(); "
        "bump<<<1, 1>>>(); } }",
        "void f() { for (int i = 0; i < 99999; ++i) { get(); bump<<<1, 1>>>(); "
        "} }",
        "void f(int n) { int (*g)() = get; while (n--) g(); }",
        "struct P { P() { get(); } };\nP *f(int n) { return new P[n]; }",
        "#include <vector>\nstruct P { P() { get(); } };\n"
        "void f(int n) { std::vector<P> all(n); }",
        "#include <algorithm>\nstruct P {};\n"
        "bool operator<(P, P) { return get(); }\n"
        "void f(P *p, int n) { std::sort(p, p + n); }",
        "void f() { for (int i = 0; i < 9; ++i) for (int j = 0; j < 9; ++j) "
        "get(); }"})
    expectGuess(Get + Code, "runs seldom");
  for (const char *Code :
       {"void f() { for (int i = 0; i < 9; ++i) get(); }",
        "struct P { P() { get(); } };\nP *f() { return new P; }",
        "void f(int n) { while (n--) { get(); bump<<<1, 1>>>(); } }",
        "int f(int n, int sum) { while (n--) sum += x; return sum; }"})
    expectCertain(Get + Code);
}

TEST(Context, ThreadsHandlersAndForksMakeAGuess) {
  expectGuess("#include <thread>\nvoid set() { x = 1; }\nvoid f() { "
              "std::thread(set).join(); }",
              "other threads");
  expectGuess("#include <csignal>\nvoid stop(int) { x = 1; }\nvoid f() { "
              "signal(SIGINT, stop); }",
              "the library");
  expectGuess("#include <unistd.h>\nvoid f() { x = 1; fork(); }", "forks");
}

TEST(Meaning, AFixThatPicksOneIsAGuess) {
  for (const char *Body :
       {"cudaMemcpy(&x, p, 4, cudaMemcpyDeviceToHost);",
        "cudaMemcpyToSymbol(x, p, 4, 0, cudaMemcpyDeviceToHost);",
        "cudaMemcpyToSymbol(x, p, 4, cudaMemcpyDeviceToHost);",
        "cudaMemcpyToSymbol(pointer, p, sizeof p);",
        "cudaMemcpyToSymbol(pointer, &p, 64 * sizeof(int));",
        "int h[8]; cudaMemcpyToSymbol(table, h, 8);", "pointer = new int;",
        "free(pointer);"})
    expectGuess("__device__ int *pointer;\nvoid f(int *p) { " +
                    std::string(Body) + " }",
                "assuming that");
  expectCertain("void f(const int *p) { cudaMemcpyToSymbol(x, p, 4, 0, "
                "cudaMemcpyDeviceToHost); }");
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
  const std::string Setter = "#include <thread>\n__device__ int4 "
                             "both;\n__global__ void k() { x = both.x; }\nvoid "
                             "set() { both.x = 1; both.y += 2; }\n";
  expectFixed(Setter, "int4 h_both");
  const std::string Fixed =
      withVariables(Setter + "void f() { std::thread(set).join(); }")
          .suggested();
  EXPECT_EQ(StringRef(Fixed).count("offsetof(int4, "), 3U) << Fixed;
}

TEST(Spans, ALargeCopyIsNotOnTheStack) {
  expectFixed("__device__ int grid[64][64];\nint f(int r) { int sum = 0; for "
              "(int c = 0; c < 64; ++c) sum += grid[r][c]; return sum; }",
              "std::vector<std::array<int, 64>> h_grid(64)");
}

TEST(Spans, ALargeArrayIsNotDownloadedForEachSearch) {
  const std::string Search =
      "__device__ int keys[1 << 20];\nbool has(int k) { for (int i = k;; ++i) "
      "if (!keys[i]) return i > k; }\n";
  expectFixed(Search, "std::vector");
  expectGuess(Search + "void f(int n) { while (has(n)) bump<<<1, 1>>>(); }",
              "runs seldom");
}

TEST(Spans, ALargeArrayIsNotLentInEachPass) {
  const std::string Log = "#include <cstring>\n__device__ char text[1 << 24];\n"
                          "__global__ void k() { text[0] = 1; }\n";
  expectCertain(Log + "size_t f() { k<<<1, 1>>>(); return strlen(text); }");
  expectGuess(Log + "void f(int n, size_t *out) { while (n--) { k<<<1, 1>>>(); "
                    "out[n] = strlen(text); } }",
              "most of the array");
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

TEST(ErrorChecks, AreUsedOnlyWhereTheyFit) {
  const std::string Check = "#define CHECK(c) do { if (c) ";
  const std::string Use = "CHECK(cudaSetDevice(0)); ";
  const std::string Throws = Check + "throw 1; } while (0)\n";
  for (const std::string &Code : {
           Check + "return; } while (0)\nvoid g() { " + Use +
               "}\nvoid f() { x = 1; }",
           Throws + "void g() { " + Use + "}\nvoid f() { x = 1; }",
           Throws + "void f() { try { " + Use + "} catch (int) { x = 1; } }",
           Throws + "void f() { try { " + Use + "} catch (int) {} x = 1; }",
           Check + "puts(what); } while (0)\nvoid f() { { auto what = \"\"; " +
               Use + "} x = 1; }",
           Check +
               "fail(); } while (0)\nnamespace n { void fail(); }\nvoid g() "
               "{ using namespace n; " +
               Use + "}\nvoid f() { x = 1; }",
           Check +
               "Log::fail(); } while (0)\nvoid f() { x = 1; }\nstruct Log { "
               "static void fail(); };\nvoid g() { " +
               Use + "}",
           Check +
               "FAIL; } while (0)\nvoid f() { x = 1; }\n#define FAIL "
               "abort()\nvoid g() { " +
               Use + "}",
           Check + "exit(code); } while (0)\nstruct S { int code; void g() { " +
               Use + "} static void f() { x = 1; } };",
       }) {
    expectFixed(Code, "cudaMemcpyToSymbol");
    expectFixed(Code, "CHECK(cudaMemcpy", 0);
  }
  expectFixed(Throws + "void f() { " + Use + "x = 1; }", "CHECK(cudaMemcpy");
  expectFixed("#define CHECK(c) if (c) { abort(); }\nvoid f(int n) { " + Use +
                  "\nif (n) x = n; else puts(\"\"); }",
              "CHECK(cudaMemcpy");
}

TEST(Names, AFileThatIsAlsoBuiltForHipGetsOnlyNamesThatBothHave) {
  const std::string Port = "#ifdef __HIPCC__\n#define cudaMemcpyToSymbol "
                           "hipMemcpyToSymbol\n#endif\n";
  expectCertain(Port + "void f() { x = 1; }");
  expectGuess(Port + "int f() { return x; }", "'cudaMemcpyFromSymbol'");
  expectCertain("#ifdef USE_CHIP\n#endif\nint f() { return x; }");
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

TEST(Reading, NothingIsDownloadedThatIsThenOverwritten) {
  for (const char *Body :
       {"p.tag = 1; p.weight = p.tag * 2;", "memset(table, 0, sizeof table);",
        "for (int i = 0; i < 8; ++i) table[i] = i; table[0] = table[7];",
        "table[0] = 1; table[1] = 2;"})
    expectFixed("#include <cstring>\nstruct P { char tag; double weight; };\n"
                "__device__ P p;\n__global__ void k() { x = p.tag + *table; }\n"
                "void f() { " +
                    std::string(Body) + " }",
                "FromSymbol", 0);
  for (const char *Body : {"table[0] = 1; table[1] = 2; table[2] = 3;",
                           "memset(table, 0, 4);", "sscanf(\"\", \"%d\", &x);"})
    expectFixed("#include <cstring>\nvoid f() { " + std::string(Body) + " }",
                "FromSymbol");
}

TEST(Reading, ALoopsCopyGoesOutsideIt) {
  for (const char *Loop :
       {"while (n--) x += n;", "while (n--) take<<<1, 1>>>(table);",
        "while (n--) take<<<size, 1>>>(nullptr);",
        "while (n--) if (table[n % 8]) exit(1);"}) {
    const std::string Fixed =
        withVariables("__constant__ int size;\nvoid f(int n) {\n" +
                      std::string(Loop) + "\n}")
            .fixed();
    EXPECT_LT(Fixed.find("Symbol"), Fixed.find("while")) << Fixed;
  }
}

TEST(Reading, OnlyAnAccessThatCannotLeaveItsPlaceGetsAHelper) {
  for (const char *Body : {"table[2] = 7; bump<<<1, 1>>>(); return table[3];",
                           "return n && x == 1 ? table[0] : 2;", "return x++;",
                           "if (n) return 1; else if (x) return 2; return 0;"})
    expectFixed("int f(int n) { " + std::string(Body) + " }", "template", 0);
  expectFixed("int g();\nint f() { return g() && x; }", "g() && readSymbol(x)");
  expectFixed("void f(int n) { x = n; }",
              "cudaMemcpyToSymbol(x, &n, sizeof(n))");
}

TEST(Reading, AnAddressIsLookedUpOnceUnlessTheDeviceChanges) {
  const std::string Launch = "take<<<1, 1>>>(table);\n";
  expectFixed("void f() {\n" + Launch + Launch + "}", "(d_table)", 2);
  expectFixed("void f() {\n" + Launch + "cudaSetDevice(1);\n" + Launch + "}",
              "cudaGetSymbolAddress", 2);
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
  const std::string Above =
      Snippet("__device__ int y;\n__global__ void k() { ++y; }\nvoid g() { "
              "while (y) k<<<1, 1>>>(); }\n" +
              Once)
          .fixed();
  EXPECT_TRUE(StringRef(Above).contains("while (readCudaSymbol(y))")) << Above;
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

TEST(Reading, AnUnnamedTypeIsNeverATemplateArgument) {
  const std::string Rows = "__device__ struct { int a, b; } rows[2];\n"
                           "__global__ void k() { ++rows[0].a; }\n";
  expectCertain(Rows + "void f() { rows[1].b = 3; }");
  expectFixed(Rows + "void f() { rows[1].b = 3; }", "decay", 0);
  expectWithheld(Rows + "int f() { auto row = rows[1]; return row.a; }",
                 FixKind::None, "name of its type");
}

TEST(Reading, AnOldValueStaysAValue) {
  expectFixed("void own(int &&);\nvoid own(const int &) = delete;\nvoid f() { "
              "own(x++); }",
              "own(std::move(old_x))");
}

TEST(Reading, ATableThatBothSidesOnlyReadNeedsNoCopy) {
  const std::string Table =
      "__constant__ int primes[2] = {2, 3};\n__global__ void k() { x = "
      "primes[x]; }\n__host__ __device__ int get(int i) { return primes[i]; "
      "}\nint f(int i) { return get(i); }\n";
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
