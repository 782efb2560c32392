// What the simulation keeps across code that it does not run: text that did not
// parse, and calls of which another file has a summary.
#include "engine/Runner.h"
#include "clang/Frontend/ASTUnit.h"
#include "clang/Tooling/Tooling.h"
#include "gtest/gtest.h"

using namespace clang;
using namespace cusym;

namespace {

/// Says that no file is left to link.
struct WholeProgram : Surroundings {
  std::optional<std::vector<FileId>>
  filesNaming(FileId, const summary::Entity &, Naming) override {
    return std::vector<FileId>();
  }
};

struct ErrorPlaces : DiagnosticConsumer {
  void HandleDiagnostic(DiagnosticsEngine::Level Level,
                        const clang::Diagnostic &Info) override {
    if (Level >= DiagnosticsEngine::Error)
      All.push_back(Info.getLocation());
  }

  std::vector<SourceLocation> All;
};

struct Simulated {
  /// The checks that report, and the functions that are not followed.
  std::string Checks, Unfollowed;
  /// How many calls of other files were looked up.
  size_t Lookups = 0;
  FileSummary Summary;
};

} // namespace

/// The harness takes no code with errors, so this has a runtime of its own.
static Simulated checkFile(const std::string &Code, bool KnowsPlaces,
                           LinkedFile Own) {
  ErrorPlaces Errors;
  const std::unique_ptr<ASTUnit> Parsed = tooling::buildASTFromCodeWithArgs(
      R"(
# 1 "cuda_runtime_api.h" 1 3
#define __constant__ __attribute__((constant))
#define __global__ __attribute__((global))
typedef struct CUstream_st *cudaStream_t;
int cudaConfigureCall(int, int, int = 0, cudaStream_t = 0);
int __cudaPushCallConfiguration(int, int, int = 0, cudaStream_t = 0);
int cudaSetDevice(int);
template <class T> int cudaMemcpyToSymbol(const T &, const void *, unsigned long);
int cudaMallocHost(int **, unsigned long);
template <class T> int cudaMemcpyFromSymbolAsync(void *, const T &, unsigned long,
                                                 unsigned long, int, cudaStream_t);
int cudaDeviceSynchronize();
# 1 "main.cu" 2
)" + Code,
      {"-xcuda", "--cuda-host-only", "-nocudainc", "-nocudalib",
       "--cuda-path=/nonexistent", "-Xclang", "-target-sdk-version=12.0"},
      "main.cu", "cusym", std::make_shared<PCHContainerOperations>(),
      tooling::getClangStripDependencyFileAdjuster(), {}, &Errors);
  tidy::ClangTidyOptions Options = tidy::ClangTidyOptions::getDefaults();
  Options.Checks = "cuda-symbol-*";
  Runner Checks(Options);
  Unit &Work = Checks.unit();
  Work.Linked = Own;
  Work.HasErrors = !Errors.All.empty();
  if (KnowsPlaces)
    Work.ErrorPlaces = Errors.All;
  Checks.run(Parsed->getASTContext(), Parsed->getPreprocessor());
  Simulated Result{"", "", 0, Work.takeSummary()};
  for (const Lookup &Each : Work.takeLinkedFacts().Lookups)
    Result.Lookups += Each.Kind == Lookup::Effects;
  for (const Verdict &Each : Work.verdicts())
    Result.Checks += Each.Check;
  for (const auto &[Owner, Stop] : Work.facts()->index().unfollowed().all())
    Result.Unfollowed += Owner->getNameAsString();
  return Result;
}

/// Checks \p Code in a program where far() does nothing, and drain() waits.
static Simulated simulate(const std::string &Code, bool KnowsPlaces = true) {
  const std::string Text = R"(
    __constant__ int gain;
    static __global__ void amplify(int *p) { *p *= gain; }
    void far(), drain();
)" + Code;
  const Simulated Alone = checkFile(Text, KnowsPlaces, {}),
                  Other = checkFile(
                      "void far() {} void drain() { cudaDeviceSynchronize(); }",
                      KnowsPlaces, {});
  WholeProgram Whole;
  const LinkedProgram Program({&Alone.Summary, &Other.Summary}, Whole);
  return checkFile(Text, KnowsPlaces, {&Program, 0});
}

TEST(SteppingOver, AnErrorHidesOnlyWhatItsTextCanName) {
  const std::string Upload =
      "static void set(int v) { cudaMemcpyToSymbol(gain, &v, 4); }\n";
  auto With = [&](const std::string &Before, const std::string &Inside) {
    return simulate(Upload + Before + "\nint main() { " + Inside +
                    " amplify<<<1, 1>>>(0); }");
  };
  const Simulated Beside = With("static int f() { return NUMBER; }", "");
  EXPECT_EQ(Beside.Checks, "cuda-symbol-never-set");
  EXPECT_EQ(Beside.Unfollowed, "f");
  const Simulated Inside = With("", "lib::log(1);");
  EXPECT_EQ(Inside.Checks, "cuda-symbol-never-set");
  EXPECT_EQ(Inside.Unfollowed, "main");
  for (const char *Sets : {"set(NUMBER);", "lib::upload(gain);",
                           "for (int v : lib::all()) set(v);"})
    EXPECT_EQ(With("", Sets).Checks, "") << Sets;
  EXPECT_EQ(With("void load(Unknown u) { set(u.v); }", "load({});").Checks, "");
  EXPECT_EQ(With("Unknown all[2];", "for (auto &u : all) set(u.v);").Checks,
            "");
  EXPECT_EQ(With("#include \"missing.cuh\"", "").Checks, "");
}

TEST(SteppingOver, NothingIsRunIfThePlacesOfErrorsAreNotKnown) {
  const Simulated Result = simulate("static int f() { return NUMBER; }"
                                    "int main() { amplify<<<1, 1>>>(0); }",
                                    /*KnowsPlaces=*/false);
  // The summary needs no places.
  EXPECT_EQ(Result.Checks, "cuda-symbol-never-set");
  // Whether f() is listed too depends on how clang's version recovers.
  EXPECT_TRUE(llvm::StringRef(Result.Unfollowed).ends_with("main"));
}

TEST(SteppingOver, ACallForgetsOnlyWhatItsSummaryCanTouch) {
  auto With = [](const std::string &Between) {
    return simulate(R"(
      static int *pinned;
      static int depth(int *p) { return *p ? depth(p + 1) + 1 : 0; }
      int main(int n, char **) {
        cudaMallocHost(&pinned, 4);
        int *const copy = pinned;
        cudaMemcpyFromSymbolAsync(pinned, gain, 4, 0, 2, 0);
        )" + Between);
  };
  for (const char *Harmless :
       {"far(); return *pinned; }", "depth(&n); return *copy; }"}) {
    EXPECT_EQ(With(Harmless).Checks, "cuda-symbol-stream-order") << Harmless;
    EXPECT_EQ(With(Harmless).Unfollowed, "") << Harmless;
  }
  EXPECT_EQ(With("drain(); return *pinned; }").Checks, "");
  EXPECT_EQ(With("drain(); return *pinned; }").Unfollowed, "main");
  EXPECT_EQ(With("lib::drain(); return *copy; }").Checks, "");
}

TEST(SteppingOver, CallsAreLookedUpOnlyWhereOrderMatters) {
  const std::string Rest = "far(); amplify<<<1, 1>>>(0); }";
  EXPECT_EQ(simulate("int main() {" + Rest).Lookups, 0U);
  EXPECT_EQ(simulate("int main() { cudaSetDevice(1);" + Rest).Lookups, 1U);
}
