// The AST matchers that find what the analysis starts from.
#ifndef CUSYM_FACTS_MATCHERS_H
#define CUSYM_FACTS_MATCHERS_H

#include "cusym/facts/Facts.h"
#include "clang/ASTMatchers/ASTMatchFinder.h"

namespace cusym {

/// Collects the device variables that the user's code names and its calls to
/// symbol functions. A file without either costs no further work.
class MatchCollector : public clang::ast_matchers::MatchFinder::MatchCallback {
public:
  void registerMatchers(clang::ast_matchers::MatchFinder &Finder,
                        const ProjectFunctions &Project);
  void
  run(const clang::ast_matchers::MatchFinder::MatchResult &Result) override;
  llvm::StringRef getID() const override { return "cuda-symbol"; }

  const Matches &matches() const { return Found; }

private:
  Matches Found;
};

} // namespace cusym

#endif
