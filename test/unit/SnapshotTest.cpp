// Every word of every report on test/findings and on the corpus's single files
// is as test/snapshots has it, and the fixes give test/corpus/repaired.
//
// With CUSYM_UPDATE=1 the snapshots are written instead; review them with git
// diff.
#include "Harness.h"
#include "support/Files.h"
#include "support/Writing.h"
#include "toolchain/Flags.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/Path.h"
#include "llvm/Support/Process.h"
#include "gtest/gtest.h"

using namespace cusym;
using namespace cusym::test;
using namespace llvm;

static std::string inTests(const Twine &Path) {
  return (CUSYM_TEST_FOLDER "/" + Path).str();
}

static bool isUpdating() {
  return !sys::Process::GetEnv("CUSYM_UPDATE").value_or("").empty();
}

static std::string contents(const Twine &Path) {
  std::string Text;
  if (Error E = readText(inTests(Path), Mebibyte).moveInto(Text))
    ADD_FAILURE() << toString(std::move(E));
  return Text;
}

/// The .cu files directly in \p Folder, as paths from the tests' folder.
static std::vector<std::string> programsIn(StringRef Folder) {
  std::vector<std::string> Paths;
  std::error_code EC;
  for (sys::fs::directory_iterator It(inTests(Folder), EC), End;
       !EC && It != End; It.increment(EC))
    if (sys::path::extension(It->path()) == ".cu")
      Paths.push_back((Folder + "/" + sys::path::filename(It->path())).str());
  sort(Paths);
  return Paths;
}

/// The program at \p Path, with the flags of its "// nvcc:" line.
static Snippet load(StringRef Path) {
  const std::string Text = contents(Path);
  const StringRef Own =
      StringRef(Text).split("// nvcc: ").second.split('\n').first;
  return Snippet(Text)
      .flags(splitCommand(Own))
      .checks(Path.starts_with("corpus/memory") ? "cuda-memory-*" : "");
}

/// The place and the lines of a library's header differ between machines.
static std::string shown(const Position &At) {
  if (snippetFile(At.File).empty())
    return ("<" + sys::path::filename(At.File) + ">").str();
  return (Twine(At.Line) + ":" + Twine(At.Column) + "-" + Twine(At.EndColumn))
      .str();
}

static std::string reportsOn(StringRef Path) {
  SCOPED_TRACE(Path.str());
  std::string Text;
  raw_string_ostream OS(Text);
  OS << "== " << sys::path::filename(Path) << "\n";
  for (const Finding &F : load(Path).findings()) {
    OS << shown(F.At) << " [" << F.Check << "] " << F.Message << "\n"
       << "  | " << F.At.Text.get().trim() << "\n";
    for (const Note &N : F.Notes)
      OS << "  note " << shown(N.At) << ": " << N.Message << "\n";
    if (F.Fix != FixKind::None)
      OS << (F.Fix == FixKind::Certain ? "  certain fix: " : "  guessed fix: ")
         << F.FixText << "\n";
  }
  return Text;
}

/// Compares \p Actual with the snapshot of the file or folder \p Source.
static void expectSnapshot(StringRef Source, const std::string &Actual) {
  const std::string Path = ("snapshots/" + sys::path::parent_path(Source) +
                            "/" + sys::path::stem(Source) + ".txt")
                               .str();
  if (isUpdating())
    if (Error E = writeFile(inTests(Path), Actual))
      ADD_FAILURE() << toString(std::move(E));
  EXPECT_EQ(contents(Path), Actual)
      << "if the change is intended, run the test with CUSYM_UPDATE=1";
}

static std::string testName(const testing::TestParamInfo<std::string> &Info) {
  return join(split(sys::path::stem(Info.param), '-'), "_");
}

namespace {
class FindingsTest : public testing::TestWithParam<std::string> {};
class CorpusTest : public testing::TestWithParam<std::string> {};
} // namespace

TEST_P(FindingsTest, MatchesItsSnapshot) {
  expectSnapshot(GetParam(), reportsOn(GetParam()));
}

TEST_P(FindingsTest, ChangesOnlyByCertainFixesAndStillParses) {
  const Snippet Code = load(GetParam());
  const bool HasFix = any_of(Code.findings(), [](const Finding &F) {
    return F.Fix == FixKind::Certain;
  });
  EXPECT_EQ(Code.fixed() != contents(GetParam()), HasFix);
}

TEST_P(CorpusTest, MatchesItsSnapshot) {
  std::string Reports;
  for (const std::string &Path : programsIn(GetParam()))
    Reports += reportsOn(Path);
  ASSERT_NE(Reports, "") << "the folder has no program";
  expectSnapshot(GetParam(), Reports);
}

TEST_P(CorpusTest, IsRepairedAsExpected) {
  if (isUpdating())
    GTEST_SKIP() << "integration/corpus is rewriting the expected repairs";
  for (const std::string &Path : programsIn(GetParam())) {
    SCOPED_TRACE(Path);
    const std::string Repaired =
        ("corpus/repaired/" + StringRef(Path).split('/').second).str();
    const std::string Fixed = load(Path).fixed();
    // A case that cannot be repaired whole may still have some fixes.
    if (sys::fs::exists(inTests(Repaired)))
      EXPECT_EQ(Fixed, contents(Repaired));
    else if (!is_contained({"corpus/field", "corpus/reach",
                            "corpus/report-only", "corpus/rewrite",
                            "corpus/shapes"},
                           StringRef(GetParam())))
      EXPECT_EQ(Fixed, contents(Path));
  }
}

INSTANTIATE_TEST_SUITE_P(Snapshots, FindingsTest,
                         testing::ValuesIn(programsIn("findings")), testName);
INSTANTIATE_TEST_SUITE_P(
    Snapshots, CorpusTest,
    testing::Values("corpus/core", "corpus/beginner", "corpus/working",
                    "corpus/lifecycle", "corpus/memory", "corpus/reach",
                    "corpus/field", "corpus/rewrite", "corpus/shapes",
                    "corpus/review", "corpus/traps", "corpus/report-only",
                    "corpus/history", "corpus/legal", "corpus/near-miss"),
    testName);
