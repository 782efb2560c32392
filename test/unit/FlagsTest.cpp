#include "toolchain/Flags.h"
#include "llvm/ADT/StringExtras.h"
#include "gtest/gtest.h"

using namespace cusym;
using namespace llvm;

namespace {

class FlagsTest : public testing::Test {
protected:
  void addFile(const Twine &Name, StringRef Text) {
    FS.addFile("/project/" + Name, 0, MemoryBuffer::getMemBufferCopy(Text));
  }

  /// The translated flags in one string, or the error.
  std::string translated(StringRef Command, Spelling From = Spelling::Nvcc) {
    Result = Flags();
    if (Error E =
            translateFlags(splitCommand(Command), From, "/project", FS, Result))
      return "error: " + toString(std::move(E));
    return join(Result.Args, " ");
  }

  vfs::InMemoryFileSystem FS;
  Flags Result;
};

TEST_F(FlagsTest, ReadsListsAndEqualsSignsAsNvccDoes) {
  EXPECT_EQ(translated("-DA,B -D=C --define-macro D=1 -U E"),
            "-DA -DB -DC -DD=1 -UE");
  EXPECT_EQ(translated("-Ia,/b -I=c -isystem=d"),
            "-I /project/a -I /b -I /project/c -isystem /project/d");
  EXPECT_EQ(translated("'-DF(a,b)=a' '-DL=1\\,2'"), "-DF(a,b)=a -DL=1,2");
  EXPECT_EQ(translated("-std c++14 --std=c++20 -O3"),
            "-std=c++14 -std=c++20 -O3");
}

TEST_F(FlagsTest, KeepsCommasInClangsSpelling) {
  EXPECT_EQ(translated("-DLIST=1,2", Spelling::Clang), "-DLIST=1,2");
}

TEST_F(FlagsTest, LooksInsideHostCompilerFlags) {
  EXPECT_EQ(translated("-Xcompiler -Wall,-DA -Xcompiler='-DB -mavx2'"),
            "-DA -DB -mavx2");
  EXPECT_EQ(translated("--compiler-options -isystem,inc,-fopenmp"),
            "-isystem /project/inc -D_OPENMP=201511");
}

TEST_F(FlagsTest, DropsWhatHasNoBearingOnParsing) {
  EXPECT_EQ(
      translated(
          "-Xptxas -v -lineinfo -Werror all-warnings -t 2 -MD -MT a -MF a.d "
          "-o a.o -c a.cu -ccbin g++ -lcublas -maxrregcount=64 -Wall -fPIC"),
      "");
  EXPECT_TRUE(Result.Unknown.empty());
}

TEST_F(FlagsTest, LetsNothingLoadOrWrite) {
  for (const Spelling From : {Spelling::Nvcc, Spelling::Clang})
    EXPECT_EQ(translated(
                  "-fplugin=a.so -Xclang -load -Xclang a.so -fpass-plugin=a.so "
                  "--config=a.cfg -B bin -MJ a.json -ftime-trace -fmodules",
                  From),
              "");
}

TEST_F(FlagsTest, NamesUnknownFlags) {
  EXPECT_EQ(translated("--no-such-flag -DA"), "-DA");
  EXPECT_EQ(Result.Unknown, std::vector<std::string>{"--no-such-flag"});
}

TEST_F(FlagsTest, CollectsLanguageAndArchitectures) {
  translated("-x cu -arch=sm_80 "
             "--generate-code=arch=compute_90a,code=[compute_90a,sm_90a]");
  EXPECT_EQ(Result.Language, "cu");
  EXPECT_EQ(Result.Architectures, (std::vector<unsigned>{800, 900}));
}

TEST_F(FlagsTest, ReadsNestedOptionsFiles) {
  addFile("outer", "\xef\xbb\xbf-DA\r\n--options-file inner -DC");
  addFile("inner", "-I\"with space\"");
  EXPECT_EQ(translated("-optf outer @inner"),
            "-DA -I /project/with space -DC -I /project/with space");
}

TEST_F(FlagsTest, RefusesBadOptionsFiles) {
  addFile("a", "-optf b");
  addFile("b", "@a");
  addFile("wide", StringRef("\xff\xfe-\0D\0", 6));
  for (int I = 0; I < 40; ++I)
    addFile("deep" + Twine(I), ("@deep" + Twine(I + 1)).str());
  EXPECT_EQ(translated("@a"),
            "error: the options file /project/a includes itself");
  EXPECT_NE(translated("@wide").find("UTF-16"), std::string::npos);
  EXPECT_NE(translated("@none").find("cannot read /project/none"),
            std::string::npos);
  EXPECT_EQ(translated("@deep0"),
            "error: options are nested deeper than the limit of 32");
  EXPECT_EQ(translated("-isystem"), "error: the flag -isystem needs a value");
}

TEST(CommandTest, SplitsAsAShellDoes) {
  EXPECT_EQ(
      splitCommand(R"(a  "b c" d\ e -DS=\"x\" '' "\n")"),
      (std::vector<std::string>{"a", "b c", "d e", "-DS=\"x\"", "", "\\n"}));
}

TEST(CommandTest, FindsTheCompilerBehindLaunchers) {
  EXPECT_EQ(compilerPosition(splitCommand("nvcc -c a.cu")), 0U);
  EXPECT_EQ(
      compilerPosition(splitCommand("cmake -E env A=1 /bin/ccache nvcc -c")),
      5U);
}

} // namespace
