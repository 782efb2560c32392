#include "report/Formats.h"
#include "support/Archive.h"
#include "support/Files.h"
#include "gtest/gtest.h"

using namespace cusym;

static Finding finding(uint32_t Line, llvm::StringRef Text) {
  Finding F;
  F.Check = "cuda-symbol-host-write";
  F.Message = "50%\nof it";
  F.Variable = "x";
  F.At = {"/root/a,b.cu", Line, 1, 2, SharedText(Text)};
  return F;
}

TEST(FingerprintTest, IgnoresLinesIndentationAndComments) {
  EXPECT_EQ(fingerprints({finding(1, "x = 1;")}, "/root"),
            fingerprints({finding(9, "\tx  = 1; // moved")}, "/root"));
}

TEST(FingerprintTest, TellsApartEqualAndChangedLines) {
  const std::vector<std::string> Keys = fingerprints(
      {finding(1, "x = 1;"), finding(2, "x = 1;"), finding(3, "x = 2;")},
      "/root");
  EXPECT_NE(Keys[0], Keys[1]);
  EXPECT_NE(Keys[0], Keys[2]);
}

TEST(GitHubTest, KeepsTextFromEndingTheCommand) {
  std::string Text;
  llvm::raw_string_ostream OS(Text);
  printGitHub({{finding(3, "x")}, {}, 1, 0, "/root"}, OS);
  EXPECT_EQ(Text, "::warning file=a%2Cb.cu,line=3,col=1,endColumn=2,"
                  "title=cuda-symbol-host-write::50%25%0Aof it\n");
}

TEST(TextTest, ShowsLatin1AndHidesControlCharacters) {
  EXPECT_EQ(printable("caf\xe9 \033[0m"), "caf\xc3\xa9 ?[0m");
}

TEST(PathTest, IsRelativeByWholeFolders) {
  EXPECT_EQ(relativePath("/a/bc/d", "/a/b"), "../bc/d");
  EXPECT_EQ(relativePath("/a/b", "/"), "a/b");
  EXPECT_EQ(relativePath("/a", "/a"), ".");
}

TEST(ArchiveTest, KeepsBytesAndRefusesEveryTruncation) {
  const std::string Bytes = pack(finding(7, llvm::StringRef("\xff\0", 2)));
  EXPECT_EQ(unpack<Finding>(Bytes).value_or(Finding()).At.Text.get(),
            std::string("\xff\0", 2));
  for (size_t Size = 0; Size < Bytes.size(); ++Size)
    EXPECT_FALSE(unpack<Finding>(llvm::StringRef(Bytes).take_front(Size)));
}
