// The macro or function that a file wraps around its CUDA calls.
#ifndef CUSYM_REWRITE_ERRORCHECKS_H
#define CUSYM_REWRITE_ERRORCHECKS_H

#include "cusym/facts/Facts.h"
#include "rewrite/Source.h"
#include "llvm/ADT/StringSet.h"

namespace cusym {

/// If \p CallSite is all of the argument in `NAME(...)`, the node and the name
/// of that whole wrapper.
std::optional<std::pair<const Node *, llvm::StringRef>>
wrapperAround(const Node &CallSite, const Source &Src);

class ErrorChecks {
public:
  /// \p Chosen overrides what is found: a name, or "none".
  ErrorChecks(const Facts &Known, const Source &Src, llvm::StringRef Chosen);

  /// The statement that makes the call \p Text near \p At.
  std::string statement(llvm::StringRef Text, const Node &At,
                        bool InLambda) const;

  /// The same for a new function that is defined at \p Loc.
  std::string statementOutside(llvm::StringRef Text,
                               clang::SourceLocation Loc) const;

private:
  struct Wrapper {
    llvm::StringRef Name;
    /// Each wrapped call.
    std::vector<const Node *> Uses;
    llvm::DenseMap<clang::FileID, unsigned> UsesInFile;
    /// The first use in each function.
    llvm::DenseMap<const Body *, const Node *> FirstIn;
    /// Whether it returns or jumps, or names a local of the function it is in.
    bool Jumps = false, NeedsLocals = false, Unusable = false;
    bool HasGoto = false, Throws = false;
    /// The variables that it declares around its argument.
    llvm::StringSet<> Declares;
  };

  void inspect(Wrapper &W, const Node &Whole, const Node &CallSite) const;
  /// \p At is null in a new function.
  bool fits(const Wrapper &W, llvm::StringRef Text, const Node *At,
            clang::SourceLocation Here, bool InLambda) const;
  bool isAlwaysThere(const Wrapper &W, clang::SourceLocation Here) const;
  std::string statement(llvm::StringRef Text, const Node *At,
                        clang::SourceLocation Here, bool InLambda) const;

  const Facts &Known;
  const Source &Src;
  std::string Chosen;
  std::vector<Wrapper> Wrappers;
  /// Whether a body has another meaning for the name of a declaration.
  mutable llvm::DenseMap<std::pair<const clang::Decl *, const Body *>, bool>
      Hidden;
};

} // namespace cusym

#endif
