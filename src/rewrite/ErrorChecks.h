// The macro or function that a file wraps around its CUDA calls.
#ifndef CUSYM_REWRITE_ERRORCHECKS_H
#define CUSYM_REWRITE_ERRORCHECKS_H

#include "cusym/facts/Effects.h"
#include "rewrite/Names.h"
#include "llvm/ADT/MapVector.h"

namespace cusym {

/// If \p CallSite is all of the argument in `NAME(...)`, the node and the name
/// of that whole wrapper.
std::optional<std::pair<const Node *, llvm::StringRef>>
wrapperAround(const Node &CallSite, const Source &Src);

/// Whether \p CallSite gives its status to code that is seen to take it without
/// a test, as a counter of failures does.
bool isStatusOnlyNoted(const Node &CallSite, const Facts &Known,
                       const Source &Src);

class ErrorChecks {
public:
  /// \p Chosen overrides what is found: a name, or "none".
  ErrorChecks(const Facts &Known, const Source &Src, const EffectAnalysis &Code,
              llvm::StringRef Chosen);

  /// The statement that makes the call \p Text near \p At.
  std::string statement(llvm::StringRef Text, const Node &At,
                        Names &Naming) const {
    return statement(Text, &At, Src.expansion(At.S->getBeginLoc()).Begin,
                     Naming);
  }

  /// The same at \p Here, which is in a new function if \p At is null.
  std::string statement(llvm::StringRef Text, const Node *At,
                        clang::SourceLocation Here, Names &Naming) const;

private:
  struct Wrapper {
    llvm::StringRef Name;
    llvm::DenseMap<clang::FileID, unsigned> UsesInFile;
    /// The first use in each function.
    llvm::MapVector<const Body *, const Node *> FirstIn;
    bool Unusable = false, Returns = false, Throws = false;
    /// The variables that it declares around its argument.
    llvm::StringSet<> Declares;
  };

  void inspect(Wrapper &W, const Node &Whole, const Node &CallSite) const;
  bool readsAlike(const Wrapper &W, const Node &Example, const Node *At,
                  clang::SourceLocation Here, Names &Naming) const;
  bool fits(const Wrapper &W, llvm::StringRef Text, const Node *At,
            clang::SourceLocation Here, Names &Naming) const;
  bool isAlwaysThere(const Wrapper &W, clang::SourceLocation Here) const;

  const Facts &Known;
  const Source &Src;
  const EffectAnalysis &Code;
  std::string Chosen;
  std::vector<Wrapper> Wrappers;
  /// The functions that have a using-directive of their own.
  llvm::DenseSet<const Body *> OpensNamespace;
};

} // namespace cusym

#endif
