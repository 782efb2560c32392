// Turns the misuses of a translation unit into fixes, or reasons for none.
#ifndef CUSYM_REWRITE_PLANNER_H
#define CUSYM_REWRITE_PLANNER_H

#include "cusym/Analysis.h"
#include "clang/Basic/Diagnostic.h"

namespace cusym {

enum class Safety {
  /// There is no fix.
  None,
  /// The fix guesses at what the author meant.
  Guess,
  Certain,
};

struct Fix {
  Safety Is = Safety::None;
  /// What the fix does, or why there is none and what to do instead.
  std::string Text;
  /// Misuses that share a statement share their edits, and the first of them
  /// holds all; the others have none.
  std::vector<clang::FixItHint> Edits;
  /// Certain fixes with the same number are right only if made together.
  unsigned Group = 0;
  /// Whether the fix leaves a copy in a loop.
  bool CopiesInLoop = false;
};

struct FixPlan {
  llvm::DenseMap<const Misuse *, Fix> Fixes;
  std::map<unsigned, std::vector<clang::FixItHint>> GroupEdits;
  /// The variables whose host accesses each group converts.
  std::map<unsigned, std::vector<const clang::VarDecl *>> Converts;
  /// The variables whose shadows stay in use.
  std::vector<const clang::VarDecl *> Unconverted;
};

struct FixOptions {
  /// The macro to wrap new calls in; empty to follow the file, or "none".
  std::string ErrorCheckMacro;
  bool HasErrors = false;
  /// Whether a misuse will be shown, and so have its fix offered.
  std::function<bool(const Misuse &)> IsReported;
};

FixPlan planFixes(const Analysis &A, const FixOptions &Options);

} // namespace cusym

#endif
