// The user's code as trees that can be climbed, and where each part runs.
#ifndef CUSYM_CODEINDEX_H
#define CUSYM_CODEINDEX_H

#include "clang/AST/ExprCXX.h"
#include "llvm/ADT/DenseMap.h"
#include "llvm/ADT/STLFunctionalExtras.h"
#include <deque>

namespace cusym {
class ArchConditions;
struct Body;

/// One evaluated occurrence of a statement. Clang shares expressions between
/// template instantiations and between uses of a default argument, so a Stmt
/// alone has no single parent. Unevaluated operands and dead branches have no
/// nodes.
struct Node {
  const clang::Stmt *S = nullptr;
  const Node *Parent = nullptr;
  const Body *In = nullptr;
  /// The variable or field that this expression initialises, if any.
  const clang::ValueDecl *Initialises = nullptr;
  llvm::SmallVector<const Node *, 2> Children;
  /// Pre-order numbers of this node and of its last descendant.
  unsigned First = 0, Last = 0;

  template <class T> const T *as() const { return llvm::dyn_cast<T>(S); }
  template <class... T> bool is() const { return llvm::isa<T...>(S); }
  template <class T> const T *parentAs() const {
    return Parent ? Parent->as<T>() : nullptr;
  }
  const clang::Expr *expr() const { return llvm::cast<clang::Expr>(S); }
  clang::QualType type() const { return expr()->getType(); }
  bool contains(const Node &N) const {
    return First <= N.First && N.First <= Last;
  }
  bool isCast(clang::CastKind Kind) const {
    const auto *Cast = as<clang::CastExpr>();
    return Cast && Cast->getCastKind() == Kind;
  }

  /// The child for \p Child, or null if it is not evaluated.
  const Node *child(const clang::Stmt *Child) const;
  /// The variable that this node names, or null.
  const clang::VarDecl *variable() const;
  /// Whether \p Holds is true of this node or a descendant.
  bool any(llvm::function_ref<bool(const Node &)> Holds) const;
  /// Calls \p Visit with this node and each descendant, in source order.
  void each(llvm::function_ref<void(const Node &)> Visit) const;
  /// Whether this node only hands on its one child's value or object.
  bool isWrapper() const;
  /// Descends through wrappers.
  const Node &inner() const;
  /// Descends through wrappers and casts.
  const Node &core() const;
  /// Climbs through wrappers.
  const Node &outer() const;
  /// Whether the parent can be evaluated without evaluating this node.
  bool isBranch() const;
  /// Whether one evaluation of the parent can evaluate this node repeatedly.
  bool isRepeated() const;
  /// Whether a branch lies between this node and \p Top, or the body's root.
  bool isConditional(const Node *Top = nullptr) const;
  /// Whether the value of this expression is unused.
  bool isDiscarded() const;
};

/// A call, a member call, an operator call or a construction, seen alike.
struct Call {
  const Node *At = nullptr;
  const clang::FunctionDecl *Callee = nullptr;
  /// The implicit object, or the pointer to it.
  const Node *Object = nullptr;
  /// One for each parameter, then the variadic ones.
  llvm::SmallVector<const Node *, 6> Args;

  static std::optional<Call> at(const Node &N);
  /// The call of which \p Argument is an argument or the object.
  static std::optional<Call> taking(const Node &Argument);
  const Node *arg(int Index) const {
    return Index >= 0 && static_cast<size_t>(Index) < Args.size() ? Args[Index]
                                                                  : nullptr;
  }
  /// The position of \p Argument, or -1.
  int indexOf(const Node &Argument) const;
  /// The callee's plain name; empty for operators and constructors.
  llvm::StringRef name() const;
  /// Whether this is a bitwise copy by a constructor or assignment operator.
  bool isTrivialCopy() const;
};

enum class Side { Host, Device, Both };

/// A function definition, or the initialiser of a variable outside functions.
/// Each template instantiation and each lambda is a body of its own.
struct Body {
  const clang::ValueDecl *Owner = nullptr;
  /// For a lambda, the expression that creates it.
  const Node *Creator = nullptr;
  llvm::SmallVector<const Node *, 1> Roots;
  Side Declared = Side::Host;
  /// Whether host code runs this body, and the call that shows it.
  bool OnHost = false;
  const Node *HostCall = nullptr;
  /// Whether the program can get here: it is visible to other files, or is
  /// named by a body that is.
  bool Live = false;
  /// Whether a live kernel reaches this body.
  bool OnDevice = false;
  /// The bodies that this one calls, names or creates, each with the place.
  llvm::SmallVector<std::pair<const Node *, const Body *>, 2> Mentions;
  llvm::SmallVector<const Node *, 2> Callers;

  const clang::FunctionDecl *function() const {
    return llvm::dyn_cast<clang::FunctionDecl>(Owner);
  }
  /// The body that is not a lambda and holds this one.
  const Body &outermost() const {
    return Creator ? Creator->In->outermost() : *this;
  }
  bool isInstantiation() const;
  bool any(llvm::function_ref<bool(const Node &)> Holds) const {
    return llvm::any_of(Roots, [&](const Node *N) { return N->any(Holds); });
  }
};

/// Whether \p D comes from a system header. The bodies of such functions are
/// never looked at, so results do not depend on whether they were parsed.
bool isLibrary(const clang::Decl &D);

class CodeIndex {
public:
  CodeIndex(clang::ASTContext &Ctx, ArchConditions &Arch);

  clang::ASTContext &context() const { return Ctx; }
  const std::deque<Body> &bodies() const { return Bodies; }
  const Body *bodyOf(const clang::FunctionDecl *Function) const;
  /// Where \p D is named, in source order within each body. For a method, also
  /// see thisIn().
  llvm::ArrayRef<const Node *> references(const clang::Decl *D) const;
  /// The occurrences of `this` in \p Method and its lambdas.
  llvm::ArrayRef<const Node *> thisIn(const clang::FunctionDecl *Method) const;
  /// The nodes of the call \p S.
  llvm::ArrayRef<const Node *> occurrences(const clang::CallExpr *S) const;
  const Node *initialiser(const clang::VarDecl *Var) const {
    return Initialisers.lookup(Var);
  }
  /// Whether \p Var is a local that nothing changes after its initialisation.
  bool isUnchanged(const clang::VarDecl &Var) const;
  /// The variables declared outside functions.
  llvm::ArrayRef<const clang::VarDecl *> globals() const { return Globals; }

private:
  class Builder;
  using NodeList = llvm::SmallVector<const Node *, 1>;

  void link();
  void markHostCode();
  void markLiveCode();

  clang::ASTContext &Ctx;
  std::deque<Node> Nodes;
  std::deque<Body> Bodies;
  llvm::DenseMap<const clang::Decl *, Body *> BodyOf;
  llvm::DenseMap<const clang::Decl *, NodeList> References, This;
  llvm::DenseMap<const clang::CallExpr *, NodeList> Calls;
  llvm::DenseMap<const clang::VarDecl *, const Node *> Initialisers;
  std::vector<const clang::VarDecl *> Globals;
  /// Bodies whose text is for the device pass only.
  llvm::DenseSet<const Body *> DevicePassOnly;
  llvm::DenseSet<const clang::Decl *> NamedInDeadCode;
  mutable llvm::DenseMap<const clang::VarDecl *, bool> Unchanged;
};

} // namespace cusym

#endif
