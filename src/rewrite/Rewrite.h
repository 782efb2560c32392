// The shapes of fix. Each rewriter says whether a misuse has its shape and, if
// so, returns the rewrites to make.
#ifndef CUSYM_REWRITE_REWRITE_H
#define CUSYM_REWRITE_REWRITE_H

#include "rewrite/Editor.h"
#include <functional>

namespace cusym {

struct Rewrite {
  enum Shape {
    Access,
    Alias,
    MirrorCopy,
    MirrorScope,
    Copy,
    Lookup,
    Argument,
    Declaration
  };

  Shape Is;
  /// The code that it changes. Rewrites of one shape and place are the same.
  const Node *At;
  std::function<void(Editor &)> Apply;
  /// Where instantiations disagree, the more cautious rewrite serves them all.
  unsigned Caution = 0;
  bool AddsCalls = true;
  /// Set where At alone does not tell what is changed.
  std::optional<Span> Extent = std::nullopt;
  /// Tells apart rewrites of one place that serve different variables.
  clang::SourceLocation Subject = {};
};

struct Proposal {
  std::vector<Rewrite> Rewrites;
  /// What the fix does, or why there is none and what to do instead.
  std::string Text;
  /// Whether the fix guesses at what the author meant.
  bool IsGuess = false;

  static Proposal refuse(llvm::StringRef Why) { return {{}, Why.str()}; }
};

/// A load, store or increment of a whole scalar or struct.
std::optional<Proposal> rewriteAccess(const Node &Object, const Survey &S);
/// A local reference whose every use is such an access.
std::optional<Proposal> rewriteAlias(const Use &U, const Survey &S);
/// An address given directly to cudaMemcpy or memcpy.
std::optional<Proposal> rewriteCopy(const Use &U, const Survey &S);
/// An address that only the device uses.
std::optional<Proposal> rewriteLookup(const Use &U, const Survey &S);
/// Whether \p U goes to a memset statement, which can become cudaMemset.
bool isPlainMemset(const Use &U);
/// A wrong argument of a symbol function.
Proposal rewriteArgument(const Misuse &M, const Survey &S);
/// Const data that the host reads.
Proposal rewriteConst(const Misuse &M, const Survey &S);

/// Loops and calls that work on a host copy of \p Var, for each use in them.
llvm::DenseMap<const Use *, Proposal> rewriteMirrors(const clang::VarDecl &Var,
                                                     const Survey &S);

/// The load, assignment or increment that is applied to \p Object, or null.
const Node *operationOn(const Node &Object);

} // namespace cusym

#endif
