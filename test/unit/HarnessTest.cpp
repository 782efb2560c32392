// The harness does what it says, and fails a test when it should.
#include "Harness.h"
#include "clang/AST/ASTContext.h"
#include "clang/Lex/Preprocessor.h"
#include "gtest/gtest-spi.h"

using namespace cusym;
using namespace cusym::test;

constexpr const char *Faulty = "__device__ int x;\nvoid f() {\n  x = 1;\n}\n";
constexpr const char *Fixed =
    "__device__ int x;\nvoid f() {\n  const int h_x = 1;\n"
    "  cudaMemcpyToSymbol(x, &h_x, sizeof(h_x));\n}\n";

TEST(HarnessTest, FailsOnAReportWithoutAMark) {
  EXPECT_NONFATAL_FAILURE(Snippet(Faulty).expectReports(),
                          "unexpected main.cu:3:3 host_write");
}

TEST(HarnessTest, FailsOnAMarkWithoutAReport) {
  const Snippet Code("int x;\nvoid f() { $host_write^x = 1; }");
  EXPECT_NONFATAL_FAILURE(Code.expectReports(),
                          "missing main.cu:2:12 host_write");
}

TEST(HarnessTest, FailsOnAnotherColumnCheckOrCount) {
  for (const std::string Use : {"x $host_write^= 1;", "$host_read^x = 1;",
                                "$host_write^$host_write^x = 1;"}) {
    const Snippet Code("__device__ int x; void f() { " + Use + " }");
    EXPECT_NONFATAL_FAILURE(Code.expectReports(), "missing main.cu:1:");
  }
}

TEST(HarnessTest, FailsOnAParseError) {
  const Snippet Code("int x = unknown;");
  const char *Error = "main.cu:1:9: use of undeclared identifier 'unknown'";
  EXPECT_NONFATAL_FAILURE(Code.expectReports(), Error);
  EXPECT_NONFATAL_FAILURE(Code.findings(), Error);
  EXPECT_NONFATAL_FAILURE(Code.fixed(), Error);
  EXPECT_NONFATAL_FAILURE(Code.inspect([](auto &, auto &) { FAIL(); }), Error);
}

TEST(HarnessTest, FailsOnAFixThatDoesNotParse) {
  const Snippet Code(std::string("#pragma GCC poison cudaMemcpyToSymbol\n") +
                     Faulty);
  EXPECT_NONFATAL_FAILURE(Code.fixed(), "after its fixes");
}

TEST(HarnessTest, FailsOnSettingsThatWouldMakeSilenceMeaningless) {
  EXPECT_NONFATAL_FAILURE(Snippet("").checks("-*").expectReports(),
                          "no check is enabled");
  EXPECT_NONFATAL_FAILURE(Snippet("").checks("host-raed").expectReports(),
                          "matches no check");
  EXPECT_NONFATAL_FAILURE(Snippet("").flags({"--odd"}).expectReports(),
                          "unknown flag --odd");
  EXPECT_NONFATAL_FAILURE(
      Snippet("").option("cuda-symbol.SymbolWrappers", "f=x").expectReports(),
      "invalid entry");
}

TEST(HarnessTest, DoesNotSupplyAForgottenHeader) {
  EXPECT_NONFATAL_FAILURE(Snippet("std::vector<int> v;").expectReports(),
                          "does not parse");
  Snippet("#include <vector>\nstd::vector<int> v;").expectReports();
}

TEST(HarnessTest, LeavesOrdinaryCodeUnmarked) {
  Snippet(R"(
    __device__ int x;
    [[nodiscard]] int f(int a, int b) { return a^b^$host_read^x; }
    void g() { $host_write^x = $host_read^x + 1; }
  )")
      .expectReports();
}

TEST(HarnessTest, RunsOnlyTheChosenChecks) {
  Snippet(R"(
    __device__ int x;
    int f() { x = 1; return $host_read^x; }
  )")
      .checks("-*,cuda-symbol-host-read")
      .expectReports();
}

TEST(HarnessTest, PassesOptionsOn) {
  Snippet(R"(
    __device__ int a[2];
    void scale(int *);
    void f() { scale($host_address^a); }
  )")
      .option("cuda-symbol.DevicePointerFunctions", "scale")
      .expectReports();
}

TEST(HarnessTest, PassesFlagsOn) {
  Snippet(R"(
    static_assert(__cplusplus == 202002 && __CUDACC_RDC__ && WANTED == 2);
    __device__ int x;
    void f() { $host_write^x = 1; }
  )")
      .flags({"-std=c++20", "-rdc=true", "-DWANTED=2"})
      .expectReports();
}

TEST(HarnessTest, ParsesTheDevicePass) {
  Snippet(R"(
    static_assert(__CUDA_ARCH__ > 0);
    __device__ int x;
    __global__ void k() { x = threadIdx.x; }
    void f() { $host_write^x = 1; k<<<1, 1>>>(); }
  )")
      .devicePass()
      .expectReports();
}

TEST(HarnessTest, TellsUserHeadersFromSystemHeaders) {
  Snippet("#include \"own.cuh\"\n#include <library.h>\n")
      .header("own.cuh", "__device__ int x; void f() { $host_write^x = 1; }")
      .systemHeader("library.h", "__device__ int y; void g() { y = 1; }")
      .expectReports();
}

TEST(HarnessTest, GivesWholeFindings) {
  const std::vector<Finding> Found = Snippet(Faulty).findings();
  ASSERT_EQ(Found.size(), 1U);
  EXPECT_EQ(Found[0].Check, "cuda-symbol-host-write");
  EXPECT_EQ(Found[0].Variable, "x");
  EXPECT_EQ(Found[0].Fix, FixKind::Certain);
}

TEST(HarnessTest, AppliesCertainFixes) {
  EXPECT_EQ(Snippet(Faulty).fixed(), Fixed);
  EXPECT_EQ(Snippet("#include \"h.cuh\"\n")
                .header("h.cuh", Faulty)
                .fixedFiles()
                .at("h.cuh"),
            Fixed);
}

TEST(HarnessTest, AppliesNoGuess) {
  const char *Code =
      "__device__ int x; void f(long *p) { cudaMemcpyToSymbol(x, p, 8); }";
  const std::vector<Finding> Found = Snippet(Code).findings();
  ASSERT_EQ(Found.size(), 1U);
  EXPECT_EQ(Found[0].Fix, FixKind::Guess);
  EXPECT_EQ(Snippet(Code).fixed(), Code);
}

TEST(HarnessTest, ShowsTheToolkitsDeclarationsAndMacros) {
  bool HasFunction = false, HasMacro = false;
  Snippet("").inspect([&](clang::ASTContext &Ctx, clang::Preprocessor &PP) {
    HasFunction = !Ctx.getTranslationUnitDecl()
                       ->lookup(&Ctx.Idents.get("cudaMemcpyToSymbol"))
                       .empty();
    HasMacro = PP.isMacroDefined("CUDART_VERSION");
  });
  EXPECT_TRUE(HasFunction);
  EXPECT_TRUE(HasMacro);
}
