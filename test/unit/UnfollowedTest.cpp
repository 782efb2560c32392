// The analysis either gets to a fault, or says in which function it gave up.
#include "cusym/ast/Unfollowed.h"
#include "Harness.h"
#include "gtest/gtest.h"

using namespace cusym;
using namespace cusym::test;

/// \p Code after a kernel that needs a variable.
static Snippet withGain(const std::string &Code,
                        const char *File = __builtin_FILE(),
                        int Line = __builtin_LINE()) {
  return Snippet(R"(
    __constant__ int gain;
    static __global__ void amplify(int *p) { *p *= gain; }
    static void upload(int v) { cudaMemcpyToSymbol(gain, &v, sizeof v); }
    int *out;
  )" + Code,
                 File, Line);
}

static std::string repeated(const std::string &Text, int Count) {
  std::string All;
  while (Count-- > 0)
    All += Text;
  return All;
}

/// Functions f1 to f\p Depth, each of which calls the one before \p Calls
/// times.
static std::string chain(int Depth, int Calls) {
  std::string All;
  for (int I = 1; I <= Depth; ++I)
    All += "static void f" + std::to_string(I) + "() {" +
           repeated("f" + std::to_string(I - 1) + "();", Calls) + "}\n";
  return All;
}

TEST(Unfollowed, OrdinaryCodeIsFollowedToItsFault) {
  const std::string Launch = "$never_set^amplify<<<1, 1>>>(out);";
  for (const std::string &Code : {
           "int main() { $wrong_device^cudaMemcpyToSymbol(gain, out, 4);" +
               repeated("amplify<<<1, 1>>>(out);", 40) +
               "cudaDeviceReset(); amplify<<<1, 1>>>(out); }",
           "static __global__ void big(int *p) {" +
               repeated("p[threadIdx.x] += p[1] * p[2] + p[3] * p[4];", 300) +
               "*p *= gain; } int main() { $never_set^big<<<1, 1>>>(out); }",
           "int main(int n, char **) { while (int left = --n) *out = left;" +
               Launch + "}",
           "int main(int n, char **) { for (; int left = n; n = left - 1)"
           "  if (left > 2) continue;" +
               Launch + "}",
           "static void f0() {" + Launch + "}" + chain(40, 1) +
               "int main() { f40(); }",
       }) {
    withGain(Code).expectReports();
    EXPECT_TRUE(withGain(Code).unfollowed().empty()) << Code;
  }
}

TEST(Unfollowed, AFunctionThatIsGivenUpHidesNoFaultOfItsCaller) {
  for (const std::string &Work :
       {"static void f0() { cudaMemset(out, 0, 4); }" + chain(30, 2) +
            "static void work() { f30(); }",
        std::string("static void work() { again: if (cudaFree(out) || *out) "
                    "goto again; }")}) {
    const Snippet Code = withGain(
        Work + "int main() { work(); $never_set^amplify<<<1, 1>>>(out); }");
    Code.expectReports();
    EXPECT_FALSE(Code.unfollowed().empty());
    EXPECT_EQ(Code.unfollowed().count("main"), 0U);
  }
}

TEST(Unfollowed, AnUploadInAFunctionThatIsGivenUpExcuses) {
  withGain(R"(
    static void work() { again: if (*out) goto again; upload(1); }
    int main() { work(); amplify<<<1, 1>>>(out); })")
      .expectReports();
}

TEST(Unfollowed, AFunctionThatIsGivenUpMaySetTheSymbolThatItIsGiven) {
  withGain(R"(
    static void work(const void *symbol) {
      again: if (*out) goto again;
      cudaMemcpyToSymbol(symbol, out, 4);
    }
    int main() { work(&gain); amplify<<<1, 1>>>(out); })")
      .expectReports();
}

TEST(Unfollowed, EachObstacleIsNamedWithItsFunction) {
  const std::tuple<std::string, const char *, Obstacle> Cases[] = {
      {"void f() { again: upload(1); if (*out) goto again; }", "f",
       Obstacle::Jump},
      {"void f() { if (*out) goto in; if (false) { in: upload(1); } }", "f",
       Obstacle::Jump},
      {"static void f0() { upload(1); }" + chain(30, 2) + "void f() { f30(); }",
       "f0", Obstacle::OutOfSteps},
      {"static void f0() { upload(1); }" + chain(70, 1) + "void f() { f70(); }",
       "f0", Obstacle::NotReached},
      {"void f(int n) { upload(n); if (n) f(n - 1); }", "f",
       Obstacle::Recursion},
      {"void far(); void f() { upload(1); far(); }", "f", Obstacle::OtherFile},
      {"__global__ void far(); void f() { upload(1); far<<<1, 1>>>(); }", "f",
       Obstacle::OtherFile},
      {"void f(void (*g)()) { upload(1); g(); }", "f", Obstacle::UnknownCallee},
      {"void f() { try { upload(1); } catch (...) { upload(2); } }", "f",
       Obstacle::Handler},
      {"void f(const void *s) { cudaMemcpyToSymbol(s, out, 4); }", "f",
       Obstacle::UnknownSymbol},
      {"void far(int *); void f() { far(&gain); }", "f", Obstacle::AddressLost},
      {"void f(cudaStream_t s) { upload(1); cudaStreamBeginCapture(s, {});"
       "amplify<<<1, 1, 0, s>>>(out); }",
       "f", Obstacle::Graph},
      {"void f() {\n#pragma omp parallel\nupload(1); }", "f",
       Obstacle::Threads},
      {"__global__ void k(int *p) {\n#ifdef __CUDA_ARCH__\n++*p;\n#endif\n"
       "*p *= gain; } void f() { k<<<1, 1>>>(out); }",
       "k", Obstacle::DevicePass},
      {"static void g() { amplify<<<1, 1>>>(out); } void (*hook)() = g;", "g",
       Obstacle::NotReached},
      {"int main(int n, char **) { if (n) upload(n); amplify<<<1, 1>>>(out); }",
       "main", Obstacle::MayBeUnset},
      {"int main(int n, char **) { cudaSetDevice(n); upload(n);"
       "for (int d = 0; d < n; ++d) { cudaSetDevice(d); amplify<<<1, "
       "1>>>(out); } }",
       "main", Obstacle::MayBeUnset},
      {"void f(cudaStream_t *s) { for (int i = 0; i < 2; ++i) {"
       "cudaMemcpyToSymbolAsync(gain, &i, 4, 0, cudaMemcpyDefault, s[i]);"
       "amplify<<<1, 1, 0, s[i]>>>(out); } }",
       "f", Obstacle::UnknownStream},
      {"template <class T> void f(T v) { gain = v; }", "f",
       Obstacle::NotInstantiated},
      {"template <class T> struct S { void f(T v); int g() { return 1; } };"
       "template <class T> void S<T>::f(T v) { gain = v; } int n = "
       "S<int>().g();",
       "S::f", Obstacle::NotInstantiated},
      {"extern __constant__ int far; __global__ void k(int *p) { *p = far; }"
       "void f() { k<<<1, 1>>>(out); }",
       "f", Obstacle::OrderOfFiles},
      {"__global__ void k(int *p) { *p = gain; }", "k", Obstacle::NotReached},
  };
  for (const auto &[Code, Function, What] : Cases)
    EXPECT_EQ(withGain(Code).unfollowed()[Function], reasonFor(What)) << Code;
}

TEST(Unfollowed, CodeThatCannotMatterIsNotListed) {
  EXPECT_TRUE(withGain(R"(
    static void recover() { cudaDeviceReset(); }
    static int gcd(int a, int b) { return b ? gcd(b, a % b) : a; }
    static void skip(int *&p) { again: if (*++p) goto again; }
    int main() {
      skip(out);
      upload(gcd(*out, 12));
      if (cudaMalloc(&out, 4) != cudaSuccess) recover();
      amplify<<<1, 1>>>(out);
    })")
                  .unfollowed()
                  .empty());
}
