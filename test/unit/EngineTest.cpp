// Which reports are shown: superseding, disabled checks, NOLINT and libraries.
#include "Harness.h"
#include "gtest/gtest.h"

using namespace cusym;
using namespace cusym::test;

static bool hasFix(const Finding &F) { return F.Fix != FixKind::None; }

TEST(Superseding, TheCauseHidesItsSymptomOnlyWhileItsCheckIsOn) {
  auto Code = [](const std::string &Cause, const std::string &Symptom) {
    return Snippet(R"(
      __constant__ float table[4];
      void f(float *host) {
        cudaMemcpyToSymbol(table, host, )" +
                   Symptom + "sizeof(table), " + Cause +
                   R"(cudaMemcpyHostToDevice);
      })");
  };
  Code("$copy_direction^", "").expectReports();
  Code("", "$copy_overflow^").checks("-*direction").expectReports();
}

TEST(Superseding, AUseThatReadsAndWritesIsReportedByWhicheverCheckIsOn) {
  auto Code = [](const std::string &Mark) {
    return Snippet(R"(
      __device__ int x;
      int swapIn(int &slot) { const int old = slot; slot = 1; return old; }
      int f() { return swapIn()" +
                   Mark + "x); }");
  };
  Code("$host_write^").expectReports();
  Code("$host_read^").checks("-*host-write").expectReports();
}

TEST(Superseding, AnExplainedUseComesBackWithoutItsExplanation) {
  auto Code = [](const std::string &Symbol, const std::string &Buffer) {
    return Snippet(R"(
      __constant__ float table[4];
      float host[4];
      void f() { cudaMemcpyToSymbol()" +
                   Symbol + "host, " + Buffer + "table, sizeof(host)); }");
  };
  Code("$invalid_argument^", "").expectReports();
  Code("", "$host_address^").checks("-*invalid-argument").expectReports();
}

TEST(Suppression, NolintNamesChecksAsClangTidyDoes) {
  Snippet(R"(
    __device__ int x;
    void f() {
      x = 1; // NOLINT
      x = 2; // NOLINT(cuda-symbol-*)
      $host_write^x = 3; // NOLINT(cuda-symbol-host-read)
      // NOLINTNEXTLINE(cuda-symbol-host-write)
      x = 4;
      // NOLINTBEGIN
      x = 5;
      // NOLINTEND
      $host_write^x = 6;
    })")
      .expectReports();
}

TEST(Suppression, AHiddenUseKeepsItsVariableFromBeingConverted) {
  const std::string Code = R"(
    __device__ int x;
    __global__ void bump() { ++x; }
    int get() { return x; }
    void set() { x = 1; } )";
  EXPECT_EQ(llvm::count_if(
                Snippet(Code + "// NOLINT(cuda-symbol-host-read)").findings(),
                hasFix),
            2);
  for (const std::vector<Finding> &Found :
       {Snippet(Code + "// NOLINT").findings(),
        Snippet(Code).checks("-*host-write").findings()}) {
    ASSERT_EQ(Found.size(), 1U);
    EXPECT_FALSE(hasFix(Found[0]));
  }
}

TEST(SystemHeaders, TheirVariablesAreReportedWhereTheUserMisusesThem) {
  Snippet(R"(
    #include <library.h>
    void f() { $host_write^level = 3; setOwn(); }
    __host__ __device__ int lane() { return threadIdx.x % warpSize; }
    int g() { return lane(); })")
      .systemHeader("library.h", R"(
        __device__ int level, own;
        inline void setOwn() { own = 1; })")
      .expectReports();
}

TEST(SystemHeaders, AVariableThatTheLibraryUsesItselfIsNotConverted) {
  auto IsFixed = [](const std::string &Header) {
    const std::vector<Finding> Found =
        Snippet("#include <library.h>\nvoid f() { level = 3; }")
            .systemHeader("library.h", "__device__ int level;\n" + Header)
            .findings();
    EXPECT_EQ(Found.size(), 1U);
    return llvm::any_of(Found, hasFix);
  };
  EXPECT_TRUE(IsFixed(""));
  EXPECT_FALSE(IsFixed("inline int get() { return level; }"));
}

TEST(Passes, AMacroFromTheFlagsMayTestThePass) {
  auto With = [](const std::string &Value, const std::string &Mark) {
    return Snippet(R"(
      #if ON_GPU
      #define SPACE __constant__
      #else
      #define SPACE
      #endif
      SPACE int table[2] = {1, 2};
      int f(int i) { return )" +
                   Mark + "table[i]; }")
        .flags({"-DON_GPU=" + Value})
        .devicePass();
  };
  With("1", "$host_read^").expectReports();
  With("__CUDA_ARCH__", "").expectReports();
}
