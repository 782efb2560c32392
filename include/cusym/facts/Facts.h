// All that is known of one translation unit. Facts pass no verdict and have no
// wording; that is for the checks, which start from uses() and symbolCalls().
#ifndef CUSYM_FACTS_FACTS_H
#define CUSYM_FACTS_FACTS_H

#include "cusym/ast/Access.h"
#include "cusym/ast/Conditionals.h"
#include "cusym/facts/Definitions.h"
#include "cusym/facts/MemorySpaces.h"
#include "cusym/facts/ProjectFunctions.h"
#include "cusym/facts/SymbolCall.h"

namespace cusym {

/// What the AST matchers found; see Matchers.h.
struct Matches {
  llvm::SetVector<const clang::VarDecl *> Variables;
  llvm::SetVector<const clang::CallExpr *> SymbolCalls;

  bool empty() const { return Variables.empty() && SymbolCalls.empty(); }
};

/// A place where host code names a variable that has a shadow.
struct Use {
  const Node *Ref;
  const clang::VarDecl *Var;
  Flow Ends;
  /// The ends that surely get the shadow where they need the real variable.
  llvm::SmallVector<Sink, 1> OnShadow = {};
};

class Facts {
public:
  Facts(clang::ASTContext &Ctx, clang::Preprocessor &PP, const Matches &Found,
        const ProjectFunctions &Project, OtherFiles &Others);

  clang::ASTContext &context() const { return Index.context(); }
  clang::Preprocessor &preprocessor() const { return PP; }
  const ProjectFunctions &project() const { return Project; }
  OtherFiles &others() const { return Others; }
  Conditionals &conditionals() const { return Ifs; }
  const CodeIndex &index() const { return Index; }
  const Stores &stores() const { return Changes; }
  const Execution &execution() const { return Runs; }
  const Definitions &definitions() const { return Defined; }

  /// The device variables that the code names.
  llvm::ArrayRef<const clang::VarDecl *> variables() const { return Variables; }
  MemorySpace spaceOf(const clang::VarDecl &Var) const {
    return Spaces.of(Var);
  }
  /// Whether the program itself copies between \p Var and its shadow.
  bool isShadowUsedAsBuffer(const clang::VarDecl &Var) const {
    return ShadowBuffers.contains(Var.getCanonicalDecl());
  }

  const std::deque<Use> &uses() const { return Uses; }
  llvm::ArrayRef<const Use *> usesOf(const clang::VarDecl &Var) const;
  const std::deque<SymbolCall> &symbolCalls() const { return SymbolCalls; }
  llvm::ArrayRef<const SymbolCall *> callsOf(const clang::VarDecl &Var) const;

  /// The value of the integer \p N, if it is the same whatever the caller.
  std::optional<int64_t> constant(const Node &N) const {
    return Runs.constant(N);
  }
  /// Whether a test that no constant decides can keep \p N from running.
  bool isAvoidable(const Node &N) const {
    return Runs.general(*N.In).isAvoidable(N);
  }
  /// The stores that may have set \p Part of the local that \p Reference names.
  /// Empty if they are not all in sight.
  llvm::ArrayRef<Definition> definitionsAt(const Node &Reference,
                                           const Route &Part = {}) const;

private:
  void findShadowBuffers();
  void findShadowEnds(Use &U) const;

  clang::Preprocessor &PP;
  const ProjectFunctions &Project;
  OtherFiles &Others;
  mutable Conditionals Ifs;
  mutable MemorySpaces Spaces;
  CodeIndex Index;
  Stores Changes;
  Execution Runs;
  Definitions Defined;
  std::vector<const clang::VarDecl *> Variables;
  std::deque<Use> Uses;
  std::deque<SymbolCall> SymbolCalls;
  llvm::DenseMap<const clang::VarDecl *, std::vector<const Use *>> UsesOf;
  llvm::DenseMap<const clang::VarDecl *, std::vector<const SymbolCall *>>
      CallsOf;
  llvm::DenseSet<const clang::VarDecl *> ShadowBuffers;
};

} // namespace cusym

#endif
