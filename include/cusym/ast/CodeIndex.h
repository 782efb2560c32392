// Every body of the user's code, and where each declaration is named.
#ifndef CUSYM_AST_CODEINDEX_H
#define CUSYM_AST_CODEINDEX_H

#include "cusym/ast/Unfollowed.h"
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

/// The member that \p Item of an initialiser list is for, or null.
const clang::FieldDecl *memberInitialisedBy(const Node &Item);

/// The functions that calling the value of \p Argument would run, if that is
/// the name of one or an object of the user's class.
llvm::SmallVector<const clang::FunctionDecl *, 2>
callTargets(const Node &Argument);

/// The constructor of the user's class that the standard container or smart
/// pointer in \p C runs, or null.
const clang::CXXConstructorDecl *elementConstructor(const Call &C);

class CodeIndex {
public:
  /// \p IsCalledFromAfar is asked about the functions for both sides that lead
  /// to a device variable, and that only another file can call on the host.
  CodeIndex(clang::ASTContext &Ctx, Conditionals &Ifs,
            llvm::function_ref<bool(const Body &)> IsCalledFromAfar);

  clang::ASTContext &context() const { return Ctx; }
  /// Where every analysis of this code notes that it gives up.
  Unfollowed &unfollowed() const { return GivenUp; }
  /// Whether \p D stands in code that the front end keeps from the checks, as
  /// clangd does with headers.
  bool isOutOfScope(const clang::Decl &D) const;
  const std::deque<Body> &bodies() const { return Bodies; }
  /// The node whose pre-order number is \p First.
  const Node &node(unsigned First) const { return Nodes[First - 1]; }
  const Body *bodyOf(const clang::FunctionDecl *Function) const;
  /// The body that \p C surely runs on the host, or null.
  const Body *calleeOf(const Call &C) const;
  /// Whether \p N may call a function that was handed over as a value.
  bool isIndirectCall(const Node &N) const;
  /// The calls of the user's functions that \p C may make through a pointer, a
  /// std::function or a virtual function. There may be others.
  llvm::SmallVector<Call, 2> targetsOf(const Call &C) const;
  /// The calls that the library function of \p C makes with its arguments: of
  /// the function that a thread is given, or of the constructor of an element.
  llvm::SmallVector<Call, 2> forwardedBy(const Call &C) const;
  /// The calls that name \p Function.
  std::vector<Call> callsOf(const clang::FunctionDecl &Function) const;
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
  class FunctionFinder;
  using NodeList = llvm::SmallVector<const Node *, 1>;

  Body &writable(const Body &B) {
    return *BodyOf.lookup(B.Owner->getCanonicalDecl());
  }
  void link();
  void linkIndirectCalls();
  void markHostCode(llvm::function_ref<bool(const Body &)> IsCalledFromAfar);
  void markLiveCode();

  clang::ASTContext &Ctx;
  mutable Unfollowed GivenUp;
  /// Whether the front end gives no declaration of any header.
  bool HasOnlyMainFile = true;
  std::deque<Node> Nodes;
  std::deque<Body> Bodies;
  llvm::DenseMap<const clang::Decl *, Body *> BodyOf;
  llvm::DenseMap<const clang::Decl *, NodeList> References, This, CallsOf;
  llvm::DenseMap<const clang::CallExpr *, NodeList> Calls;
  llvm::DenseMap<const clang::VarDecl *, const Node *> Initialisers,
      Declarations;
  std::vector<Call> RuntimeCalls;
  std::vector<const clang::VarDecl *> Globals;
  /// What initialiser lists and constructors give to each member.
  llvm::DenseMap<const clang::Decl *, NodeList> MemberValues;
  /// Bodies whose text is for the device pass only.
  llvm::DenseSet<const Body *> DevicePassOnly;
};

} // namespace cusym

#endif
