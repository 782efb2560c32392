// Every body of the user's code, and where each declaration is named.
#ifndef CUSYM_AST_CODEINDEX_H
#define CUSYM_AST_CODEINDEX_H

#include "cusym/ast/Node.h"
#include "llvm/ADT/DenseMap.h"
#include "llvm/ADT/SetVector.h"
#include <deque>

namespace cusym {
class Conditionals;

using BodySet = llvm::SetVector<const Body *>;
using EdgeFilter = llvm::function_ref<bool(const CallEdge &)>;

/// Adds to \p Bodies all that they lead to, by edges that \p Follows.
void addCallees(BodySet &Bodies, EdgeFilter Follows);
/// Adds to \p Bodies all that lead to them, by edges that \p Follows.
void addCallers(BodySet &Bodies, EdgeFilter Follows);

/// Adds to \p Calls every call in host code that leads to one of them.
void addCallsLeadingTo(llvm::DenseSet<const Node *> &Calls);

/// Whether host code at the start of \p E runs its end on the host.
bool staysOnHost(const CallEdge &E);

/// Whether \p N is part of a value that the compiler must work out.
bool isCompileTime(const Node &N);

class CodeIndex {
public:
  CodeIndex(clang::ASTContext &Ctx, Conditionals &Ifs);

  clang::ASTContext &context() const { return Ctx; }
  const std::deque<Body> &bodies() const { return Bodies; }
  const Body *bodyOf(const clang::FunctionDecl *Function) const;
  /// The body that \p C surely runs on the host, or null.
  const Body *calleeOf(const Call &C) const;
  /// Whether \p N may call a function that was handed over as a value.
  bool isIndirectCall(const Node &N) const;
  /// Where \p D is named, in source order within each body.
  llvm::ArrayRef<const Node *> references(const clang::Decl *D) const;
  /// The occurrences of `this` in \p Method and its lambdas.
  llvm::ArrayRef<const Node *> thisIn(const clang::FunctionDecl *Method) const;
  /// The nodes of the call \p S.
  llvm::ArrayRef<const Node *> occurrences(const clang::CallExpr *S) const;
  const Node *initialiser(const clang::VarDecl *Var) const {
    return Initialisers.lookup(Var);
  }
  /// The statement that declares the local \p Var, or null.
  const Node *declaration(const clang::VarDecl *Var) const {
    return Declarations.lookup(Var);
  }
  /// The calls to the runtime that host code may make.
  llvm::ArrayRef<Call> runtimeCalls() const { return RuntimeCalls; }
  /// The variables declared outside functions.
  llvm::ArrayRef<const clang::VarDecl *> globals() const { return Globals; }

private:
  class Builder;
  using NodeList = llvm::SmallVector<const Node *, 1>;

  Body &writable(const Body &B) {
    return *BodyOf.lookup(B.Owner->getCanonicalDecl());
  }
  void link();
  void markHostCode();
  void markLiveCode();

  clang::ASTContext &Ctx;
  std::deque<Node> Nodes;
  std::deque<Body> Bodies;
  llvm::DenseMap<const clang::Decl *, Body *> BodyOf;
  llvm::DenseMap<const clang::Decl *, NodeList> References, This;
  llvm::DenseMap<const clang::CallExpr *, NodeList> Calls;
  llvm::DenseMap<const clang::VarDecl *, const Node *> Initialisers,
      Declarations;
  std::vector<Call> RuntimeCalls;
  std::vector<const clang::VarDecl *> Globals;
  /// Bodies whose text is for the device pass only.
  llvm::DenseSet<const Body *> DevicePassOnly;
};

} // namespace cusym

#endif
