// Changed lines are opened out and wrapped, and nothing but white space
// changes.
#include "rewrite/Reflow.h"
#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/StringExtras.h"
#include "gtest/gtest.h"
#include <random>

using namespace cusym;
using llvm::StringRef;

static std::string laidOut(StringRef New, size_t Width = 40,
                           StringRef Old = "") {
  clang::LangOptions Language;
  Language.CPlusPlus = Language.LineComment = Language.CUDA = true;
  return reflow(Old, New, {Language, "  ", "\n", Width});
}

TEST(Reflow, OpensABodyThatHasGrown) {
  EXPECT_EQ(
      laidOut("void f() { if (a) { b; c; } else d = {1, 2}; } // why"),
      "void f() {\n  if (a) {\n    b;\n    c;\n  } else d = {1, 2};\n} // why");
  EXPECT_EQ(laidOut("  for (a; b; c) { d; }"),
            "  for (a; b; c) {\n    d;\n  }");
  EXPECT_EQ(laidOut("void f() { b; }", 40, "void f() { a; }"),
            "void f() { b; }");
}

TEST(Reflow, WrapsBetweenTheOutermostParts) {
  EXPECT_EQ(laidOut("  copy(first, inner(second, third), \"a, b\");", 34),
            "  copy(first,\n       inner(second, third),\n       \"a, b\");");
}

TEST(Reflow, LeavesWhatALineBreakWouldChange) {
  for (const StringRef Line :
       {"#define LONG(a, b) call(a, b, a, b, a, b, a, b); other();",
        "// a comment; with words, that goes on, and on, and on"})
    EXPECT_EQ(laidOut(Line), Line);
  EXPECT_EQ(laidOut("a; b; // NOLINT", 40, "a; // NOLINT"), "a; b; // NOLINT");
}

TEST(Reflow, KeepsEveryWord) {
  const StringRef Words[] = {"{",     "}",  "(",    ")",       "[",    "]",
                             ";",     ",",  "+",    "<<<",     ">>>",  "name",
                             "while", "do", "else", "\"x;{\"", "/*;*/"};
  // NOLINTNEXTLINE(bugprone-random-generator-seed): a test must repeat
  std::mt19937 Random(1);
  for (int Round = 0; Round < 2000; ++Round) {
    llvm::SmallVector<StringRef> Line;
    for (unsigned Left = 1 + Random() % 30; Left; --Left)
      Line.push_back(Words[Random() % std::size(Words)]);
    const std::string Text = laidOut(llvm::join(Line, " "), 10 + Random() % 40);
    ASSERT_EQ(
        llvm::join(llvm::split(llvm::join(llvm::split(Text, '\n'), ""), ' '),
                   ""),
        llvm::join(Line, ""))
        << Text;
  }
}
