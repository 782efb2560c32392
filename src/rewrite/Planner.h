// Turns the requests of a translation unit into fixes, or reasons for none.
#ifndef CUSYM_REWRITE_PLANNER_H
#define CUSYM_REWRITE_PLANNER_H

#include "rewrite/Rewrite.h"
#include "clang/Basic/Diagnostic.h"

namespace cusym {

/// What a report asks for.
struct FixRequest {
  /// The use of a shadow that the report is about. Unless Propose is set, the
  /// fix makes that use reach the device.
  const Use *Converts = nullptr;
  std::function<Proposal(const Survey &)> Propose;
};

/// The requests that come from one piece of text, which a template or a macro
/// may repeat. One fix serves them all.
using Duplicates = llvm::SmallVector<const FixRequest *, 1>;

enum class Safety {
  /// There is no fix.
  None,
  /// The fix guesses at what the author meant.
  Guess,
  Certain,
};

struct Fix {
  Safety Level = Safety::None;
  /// What the fix does, or why there is none and what to do instead.
  std::string Text;
  /// Requests that share a statement share their edits, and the first of them
  /// holds all; the others have none.
  std::vector<clang::FixItHint> Edits;
  /// Certain fixes with the same number are right only if made together.
  unsigned Group = 0;
  /// Whether the fix leaves a copy in a loop.
  bool CopiesInLoop = false;
};

struct FixPlan {
  /// One for each group of duplicates, in their order.
  std::vector<Fix> Fixes;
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
  /// Uses that are wrong only as part of another mistake, and go with it.
  llvm::DenseSet<const Node *> Explained;
};

/// A use of a shadow that is in none of \p Requests stays as it is, and then so
/// do all uses of its variable.
FixPlan planFixes(const Facts &Known, llvm::ArrayRef<Duplicates> Requests,
                  const FixOptions &Options);

} // namespace cusym

#endif
