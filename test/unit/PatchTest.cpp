#include "report/Patch.h"
#include "gtest/gtest.h"

using namespace clang::tooling;

static std::string patch(llvm::StringRef Old, llvm::ArrayRef<Replacement> List,
                         llvm::StringRef Name = "f") {
  Replacements Edits;
  for (const Replacement &R : List)
    llvm::cantFail(Edits.add(R));
  std::string Text;
  llvm::raw_string_ostream OS(Text);
  cusym::printPatch(Name, Old, Edits, OS);
  return Text;
}

TEST(PatchTest, ShowsAnInsertedLineAsOnlyThat) {
  EXPECT_EQ(
      patch("a\nb\n", {{"f", 2, 0, "new\n"}}),
      "diff --git a/f b/f\n--- a/f\n+++ b/f\n@@ -1,2 +1,3 @@\n a\n+new\n b\n");
}

TEST(PatchTest, MarksAMissingFinalNewline) {
  EXPECT_EQ(patch("a", {{"f", 1, 0, "b"}}),
            "diff --git a/f b/f\n--- a/f\n+++ b/f\n@@ -1,1 +1,1 @@\n-a\n\\ No "
            "newline at end of file\n"
            "+ab\n\\ No newline at end of file\n");
}

TEST(PatchTest, NumbersLaterHunksByEarlierChanges) {
  EXPECT_EQ(
      patch("1\n2\n3\n4\n5\n6\n7\n8\n9\n",
            {{"f", 0, 0, "0\n"}, {"f", 16, 1, "x"}}),
      "diff --git a/f b/f\n--- a/f\n+++ b/f\n@@ -1,3 +1,4 @@\n+0\n 1\n 2\n 3\n"
      "@@ -6,4 +7,4 @@\n 6\n 7\n 8\n-9\n+x\n");
}

TEST(PatchTest, QuotesAwkwardNames) {
  EXPECT_EQ(patch("a\n", {{"f", 0, 1, "b"}}, "x\"y").substr(0, 45),
            "diff --git \"a/x\\\"y\" \"b/x\\\"y\"\n--- \"a/x\\\"y\"\n+++");
}
