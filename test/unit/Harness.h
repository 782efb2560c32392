// Runs the checks on CUDA code in memory, against the real CUDA headers.
//
//   Snippet(R"(
//     __device__ int x;
//     void f() { $host_write^x = 1; }
//   )").expectReports();
//
// A mark, "$name^", stands before the character at which a report is expected,
// and is taken out before the code is parsed. The name is the check's without
// "cuda-symbol-", or without "cuda-" in other families, and with '_' for '-'.
//
// The CUDA prelude is precompiled once for each set of flags and each pass,
// which takes a second or two, so prefer a #define in the code to a -D flag.
// Code that includes one of the large standard headers, such as <vector>, gets
// a second prelude with all of them.
#ifndef CUSYM_TEST_UNIT_HARNESS_H
#define CUSYM_TEST_UNIT_HARNESS_H

#include "report/Finding.h"
#include "llvm/ADT/ArrayRef.h"
#include "llvm/ADT/STLFunctionalExtras.h"
#include "llvm/ADT/StringRef.h"
#include "llvm/ADT/Twine.h"
#include <map>

namespace clang {
class ASTContext;
class Preprocessor;
} // namespace clang

namespace cusym::test {

/// The name under which the code of a snippet is parsed.
constexpr const char *MainFile = "main.cu";

/// Texts by file name.
using Files = std::map<std::string, std::string>;

/// The name of the snippet's file at \p Path, or "" for a file on disk.
llvm::StringRef snippetFile(llvm::StringRef Path);

/// A translation unit, and how to check it. Whatever parses it fails the
/// current test on a parse error, at the line that made the snippet.
class Snippet {
public:
  explicit Snippet(llvm::StringRef Code,
                   const char *TestFile = __builtin_FILE(),
                   int TestLine = __builtin_LINE());

  /// Globs that apply after the default checks, as with --checks.
  Snippet &checks(llvm::StringRef Globs);
  /// An entry of CheckOptions, such as "cuda-symbol.ErrorCheckMacro".
  Snippet &option(llvm::StringRef Name, llvm::StringRef Value);
  /// Flags as nvcc spells them. Without any, the language is C++17.
  Snippet &flags(llvm::ArrayRef<std::string> Words);
  /// Parses the device side, as clang-tidy does without --cuda-host-only.
  Snippet &devicePass();
  /// Adds a header of the user's, which may have marks too.
  Snippet &header(llvm::StringRef Name, llvm::StringRef Code);
  /// Adds a header in a folder that is given with -isystem.
  Snippet &systemHeader(llvm::StringRef Name, llvm::StringRef Code);

  /// Expects one report for each mark, and no other. Without marks, that is
  /// silence.
  void expectReports() const;

  /// The reports in the order of their positions, but for those that only
  /// another translation unit could confirm.
  std::vector<Finding> findings() const;

  /// The reason for each function that is not followed in full, by its name.
  std::map<std::string, std::string> unfollowed() const;

  /// The main file after the certain fixes, which must parse. As with --fix,
  /// rounds of fixes are applied until none is left.
  std::string fixed() const { return fixedFiles().at(MainFile); }
  /// The same with the guesses, as by --fix-notes.
  std::string suggested() const { return fixedFiles(true).at(MainFile); }
  /// The same for the main file and every header.
  Files fixedFiles(bool WithGuesses = false) const;

  using Inspector =
      llvm::function_ref<void(clang::ASTContext &, clang::Preprocessor &)>;
  /// Calls \p Inspect on the AST if the code parses. The toolkit's declarations
  /// are loaded on demand, so lookup() and decls() find them and noload_decls()
  /// does not.
  void inspect(Inspector Inspect) const;

private:
  void add(const std::string &Name, llvm::StringRef Code);
  void fail(const llvm::Twine &Message) const;
  bool parse(const Files &Sources, Inspector Inspect) const;
  bool check(const Files &Sources, std::vector<Finding> &Found) const;

  const char *TestFile;
  int TestLine;
  /// Without their marks.
  Files Texts;
  /// Each as "file:line:column name".
  std::vector<std::string> Marks;
  std::string Checks;
  std::map<std::string, std::string> Options;
  std::vector<std::string> NvccFlags;
  bool IsDevicePass = false;
};

} // namespace cusym::test

#endif
