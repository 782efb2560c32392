// Addresses in the standard library's classes and behind indirect calls, and
// sizes that come from parameters and loops.
#include "Harness.h"
#include "gtest/gtest.h"

using namespace cusym::test;

/// \p Code after declarations that most cases need.
static Snippet withLibrary(const std::string &Code,
                           const char *File = __builtin_FILE(),
                           int Line = __builtin_LINE()) {
  return Snippet(R"(
    #include <functional>
    #include <map>
    #include <memory>
    #include <tuple>
    #include <vector>
    __constant__ float table[8];
    float host[64];
    __global__ void byPointer(const float *);
  )" + Code,
                 File, Line);
}

TEST(Holders, AnAddressComesOutWhereItWentIn) {
  withLibrary(R"(
    void tuple(float *real) {
      const auto both = std::make_tuple(real, $host_address^table);
      byPointer<<<1, 1>>>(std::get<1>(both));
    }
    void map() {
      std::map<int, float *> buffers;
      buffers[3] = $host_address^table;
      byPointer<<<1, 1>>>(buffers.at(3));
    }
    struct Layer { float *in; Layer(float *in) : in(in) {} };
    void owner() {
      auto layer = std::make_unique<Layer>($host_address^table);
      byPointer<<<1, 1>>>(layer->in);
    })")
      .expectReports();
}

TEST(Holders, AnAddressComesOutThroughIteratorsAndOwners) {
  withLibrary(R"(
    void found() {
      std::map<int, float *> buffers;
      buffers[3] = $host_address^table;
      if (auto it = buffers.find(3); it != buffers.end())
        byPointer<<<1, 1>>>(it->second);
    }
    struct Layer { float *in; Layer(float *in) : in(in) {} };
    void owners() {
      std::vector<std::unique_ptr<Layer>> layers;
      layers.push_back(std::make_unique<Layer>($host_address^table));
      for (const auto &layer : layers)
        byPointer<<<1, 1>>>(layer->in);
    }
    struct State { float *once, *twice; };
    void behindPointer(std::unique_ptr<State> state, float *real) {
      state->once = $host_address^table;
      state->twice = table;
      state->twice = real;
      byPointer<<<1, 1>>>(state->once);
      byPointer<<<1, 1>>>(state->twice);
    }
    struct Registry {
      static Registry &instance() { static Registry one; return one; }
      void track(float *p) { tracked = p; }
      void run() { byPointer<<<1, 1>>>(tracked); }
      float *tracked;
    };
    void singleton() {
      Registry::instance().track($host_address^table);
      Registry::instance().run();
    })")
      .expectReports();
}

TEST(Sizes, UnseenCodeThatGetsTheNumberMayRefuseIt) {
  withLibrary(R"(
    void require(bool);
    void log(const char *);
    static void vet(int n) { require(n <= 8); }
    void direct(int n) { require(n <= 8); cudaMemcpyToSymbol(table, host, 4 * n); }
    void nested(int n) { vet(n); cudaMemcpyToSymbol(table, host, 4 * n); }
    void unchecked(int n) {
      log("upload");
      cudaMemcpyToSymbol(table, host, $copy_overflow^4 * n);
    }
    void f() { unchecked(9); direct(9); nested(9); })")
      .expectReports();
}

TEST(Holders, AnotherPositionOfTheSameTypeHasAnotherValue) {
  withLibrary(R"(
    void pair(float *real) {
      const std::pair<float *, float *> both(table, real);
      const auto [key, data] = both;
      byPointer<<<1, 1>>>(data);
      byPointer<<<1, 1>>>(both.second);
    }
    void map(float *real) {
      std::map<float *, float *> addresses;
      addresses[table] = real;
      byPointer<<<1, 1>>>(addresses.at(table));
    })")
      .expectReports();
}

TEST(IndirectCalls, LeadToTheTargetsThatAreSeen) {
  withLibrary(R"(
    struct Op { virtual void run(float *) = 0; virtual float *data() = 0; };
    struct Scale : Op {
      void run(float *p) override { byPointer<<<1, 1>>>(p); }
      float *data() override { return $host_address^table; }
    };
    void dispatch(Op &op) {
      op.run($host_address^table);
      byPointer<<<1, 1>>>(op.data());
    }
    void stored() {
      std::function<void(float *)> f;
      f = [](float *p) { byPointer<<<1, 1>>>(p); };
      f($host_address^table);
    })")
      .expectReports();
}

TEST(IndirectCalls, ATargetThatTakesASymbolExcusesTheOthers) {
  withLibrary(R"(
    void toSymbol(const void *p) { cudaMemcpyToSymbol(p, host, 4); }
    void toKernel(const void *p) { byPointer<<<1, 1>>>((const float *)p); }
    void (*const ways[])(const void *) = {toSymbol, toKernel};
    void f(int way) { ways[way](table); })")
      .expectReports();
}

TEST(Integers, TheDistanceToTheDeviceAddressIsNoAlignment) {
  withLibrary(R"(
    void f() {
      void *real;
      cudaGetSymbolAddress(&real, table);
      const size_t distance = (size_t)real - (size_t)table;
      byPointer<<<1, 1>>>((float *)((size_t)&table[2] + distance));
    })")
      .expectReports();
}

TEST(Printing, AProjectsOwnPrintfReadsItsStrings) {
  Snippet(R"(
    #include <cstdarg>
    #include <cstdio>
    __device__ char name[8];
    void say(const char *format, ...) {
      va_list rest;
      va_start(rest, format);
      vfprintf(stderr, format, rest);
      va_end(rest);
    }
    static void emit(const char *format, va_list rest, FILE *to) {
      vfprintf(to, format, rest);
    }
    void warn(const char *format, ...) {
      va_list rest;
      va_start(rest, format);
      emit(format, rest, stderr);
      va_end(rest);
    }
    void f() {
      say("%s %p", $host_address^name, name);
      warn("%p %s", name, $host_address^name);
    })")
      .expectReports();
}

TEST(Formulas, ASizeIsJudgedForEachCallAndEachEndOfALoop) {
  withLibrary(R"(
    static void put(int n) { cudaMemcpyToSymbol(table, host, $copy_overflow^n * sizeof(float)); }
    static void clamped(int n) {
      if (n <= 8) cudaMemcpyToSymbol(table, host, n * sizeof(float));
    }
    static void rows(int n) {
      for (int i = 0; i < n; ++i) cudaMemcpyToSymbol(table, host, 16, i * 16);
    }
    void f(bool *wanted) {
      put(8);
      put(9);
      clamped(9);
      rows(2);
      rows(0);
      for (int i = 0; i < 4; ++i)
        if (wanted[i]) cudaMemcpyToSymbol(table, host, 16, i * 16);
      for (int i = 2; i >= 0; --i) cudaMemcpyToSymbol(table, host, $copy_overflow^16, i * 16);
    })")
      .expectReports();
}

TEST(Formulas, AnIndexIsNoOffsetHoweverLongTheLoopIs) {
  withLibrary(R"(
    void f(const std::vector<float> &v) {
      for (size_t i = 0; i < v.size(); ++i)
        cudaMemcpyToSymbol(table, &v[i], 4, $suspicious_copy^i);
      for (size_t i = 0; i < v.size(); ++i)
        cudaMemcpyToSymbol(table, &v[i], 4, 4 * i);
      for (size_t i = 0; i < 4 * v.size(); i += 4)
        cudaMemcpyToSymbol(table, &v[i / 4], 4, i);
      for (size_t i = 0; i < v.size(); ++i) {
        if (i % 4) continue;
        cudaMemcpyToSymbol(table, &v[i], 4, i);
      }
      // The vector may never hold more than one.
      for (size_t i = 0; i < v.size(); ++i)
        cudaMemcpyToSymbol(table, host, 32, 32 * i);
    })")
      .expectReports();
}

TEST(Options, AGlobNamesFunctions) {
  withLibrary(R"(
    namespace gpu { void zeroAll(float *); void print(float *); }
    void f() { gpu::zeroAll($host_address^table); gpu::print(table); })")
      .option("cuda-symbol.DevicePointerFunctions", "gpu::zero*")
      .expectReports();
}
