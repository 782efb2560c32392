// The one reader of #if. It works from the text of directives, taken or not,
// because a parse shows only one configuration and clangd does not replay its
// preamble to callbacks.
#ifndef CUSYM_AST_CONDITIONALS_H
#define CUSYM_AST_CONDITIONALS_H

#include "clang/Basic/SourceLocation.h"
#include "llvm/ADT/STLFunctionalExtras.h"
#include "llvm/ADT/StringSet.h"
#include <map>
#include <vector>

namespace clang {
class Preprocessor;
} // namespace clang

namespace cusym {

/// The lines from an #if to its #endif.
struct Conditional {
  /// From one '#' to the other.
  clang::SourceRange Range;
  /// The names in its conditions, and the macros and aliases that it defines.
  std::vector<llvm::StringRef> Tests, Defines;
  /// Whether it is `#if 0`, which no build takes.
  bool IsComment = false;
  /// Whether it holds more than a part of one declaration.
  bool HoldsCode = false;
  /// Whether the host pass and the device pass may take different branches.
  bool TestsPass = false;
  /// The '#' of its #if, and of each #elif and #else.
  std::vector<clang::SourceLocation> Branches = {Range.getBegin()};

  /// The branch that holds \p Loc, from its '#' to that of the next.
  clang::SourceRange branchAt(clang::SourceLocation Loc) const;
};

class Conditionals {
public:
  explicit Conditionals(clang::Preprocessor &PP);

  /// The conditionals that begin in \p Range, in the order of the text.
  llvm::ArrayRef<Conditional> within(clang::SourceRange Range);

  /// The innermost conditional that holds the file location \p Loc, or null.
  const Conditional *around(clang::SourceLocation Loc);

  /// The conditional whose #endif is the last line of text above \p Loc.
  const Conditional *endingAbove(clang::SourceLocation Loc);

  /// Whether \p Holds is true of a conditional in any of the user's files.
  bool any(llvm::function_ref<bool(const Conditional &)> Holds);

  /// Whether the text in \p Range may be different in the other pass.
  bool dependsOnPass(clang::SourceRange Range);

private:
  struct Macro {
    llvm::StringRef Name;
    std::vector<llvm::StringRef> Uses;
  };

  std::vector<Conditional> &read(clang::FileID File);
  void readAll();
  void findPassTests();
  bool isInPassTest(clang::SourceLocation Loc);

  clang::Preprocessor &PP;
  std::map<clang::FileID, std::vector<Conditional>> Files;
  /// What is not yet known to depend on the pass.
  std::vector<Conditional *> Undecided;
  std::vector<Macro> Macros;
  std::vector<clang::SourceRange> PassTests;
  llvm::StringSet<> PassNames;
  bool HasReadAll = false, HasNews = false;
};

} // namespace cusym

#endif
