// The user's code as trees that can be climbed.
#ifndef CUSYM_AST_NODE_H
#define CUSYM_AST_NODE_H

#include "cusym/runtime/Libraries.h"
#include "clang/AST/ExprCXX.h"
#include "llvm/ADT/STLFunctionalExtras.h"

namespace cusym {
struct Body;

/// One evaluated occurrence of a statement. Clang shares expressions between
/// template instantiations and between uses of a default argument, so a Stmt
/// alone has no single parent. Unevaluated operands have no nodes.
struct Node {
  const clang::Stmt *S = nullptr;
  const Node *Parent = nullptr;
  /// The parent or, inside a chain of arithmetic such as a + b * c + d, its
  /// top. Such a chain may be thousands deep, and few searches care for it.
  const Node *Above = nullptr;
  const Body *In = nullptr;
  /// The variable or field that this expression initialises, if any.
  const clang::ValueDecl *Initialises = nullptr;
  llvm::SmallVector<const Node *, 2> Children;
  /// Pre-order numbers of this node and of its last descendant. They tell the
  /// shape of the text; for the order in which code runs, see ControlFlow.
  unsigned First = 0, Last = 0;

  template <class T> const T *as() const { return llvm::dyn_cast<T>(S); }
  template <class... T> bool is() const { return llvm::isa<T...>(S); }
  template <class T> const T *parentAs() const {
    return Parent ? Parent->as<T>() : nullptr;
  }
  const clang::Expr *expr() const { return llvm::cast<clang::Expr>(S); }
  /// Never null, though clang leaves some expressions with errors untyped.
  clang::QualType type() const {
    return expr()->getType().isNull() ? unknownType() : expr()->getType();
  }
  clang::QualType unknownType() const;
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
  /// Climbs through wrappers and casts.
  const Node &withCasts() const {
    const Node *N = this;
    while (N->Parent && &N->Parent->core() == &N->core())
      N = N->Parent;
    return *N;
  }
  /// Whether the parent can be evaluated without evaluating this node.
  bool isBranch() const;
  /// Whether one evaluation of the parent can evaluate this node repeatedly.
  bool isRepeated() const;
  /// Whether a branch lies between this node and \p Top, or the body's root.
  bool isConditional(const Node *Top = nullptr) const;
  /// Whether the value of this expression is unused.
  bool isDiscarded() const;
  /// The operand of this node if it is the unary operator \p Opcode, or null.
  const Node *operandOf(clang::UnaryOperatorKind Opcode) const;
  /// Whether this is a null pointer constant, cast or not.
  bool isNull() const;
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
  /// The entry of the callee in the runtime's table, or null.
  const RuntimeFunction *api() const { return runtimeFunction(Callee); }
  /// The argument that has \p R in a call to the runtime, or null.
  const Node *arg(Role R) const {
    const RuntimeFunction *Api = api();
    return Api ? arg(Api->position(R)) : nullptr;
  }
  Role roleOf(const Node &Argument) const {
    const RuntimeFunction *Api = api();
    return Api ? Api->role(indexOf(Argument)) : Role::Other;
  }
  bool performs(Operation What) const { return cusym::performs(Callee, What); }
  bool has(Trait T) const { return hasTrait(Callee, T); }
  bool isOperator(clang::OverloadedOperatorKind Kind) const {
    return Callee && Callee->getOverloadedOperator() == Kind;
  }
  /// Whether the result is the one argument as it is, as with std::move.
  bool isIdentity() const { return Args.size() == 1 && has(Trait::Forwards); }
  /// Whether the two arguments trade their values, as with std::swap.
  bool isSwap() const {
    return Args.size() == 2 && has(Trait::Exchanges) &&
           At->type()->isVoidType();
  }
  /// Whether \p Argument is one end of a range that a container is filled from.
  bool takesRange(const Node &Argument) const;
  /// Whether the object is a std::vector or a std::array.
  bool isOnSequence() const {
    return Object && (hasTrait(Object->type(), Trait::Vector) ||
                      hasTrait(Object->type(), Trait::FixedArray));
  }
  /// Whether an override that is not known here may run instead of the callee.
  bool isDispatched() const;
  /// Whether this is a launch, or a call to a library that may make one.
  bool mayLaunch() const;
  /// Whether this is an algorithm with one of the policies of std::execution.
  /// Some compilers run those on the device.
  bool hasExecutionPolicy() const;
  /// Whether this is a library call that runs a function in a new thread.
  bool startsThread() const;
  /// Whether this is a bitwise copy by a constructor or assignment operator.
  bool isTrivialCopy() const;
};

enum class Side { Host, Device, Both };

/// An edge of the call graph: the code at At may make the body To run.
struct CallEdge {
  enum KindTy {
    /// At is a call of To, whose arguments are its parameters.
    Direct,
    /// To is an override of what At calls.
    Override,
    /// To is a constructor or a destructor that the text does not show.
    Implicit,
    /// At runs To, a function for both sides, on the host without naming it:
    /// through a pointer, or inside the standard library.
    Indirect,
    /// At gives To to a library or a kernel.
    Functor,
    /// At takes the address of To, or is the lambda expression.
    Value,
  };
  KindTy Kind;
  const Node *At;
  const Body *To;

  bool isCall() const { return Kind != Value; }
};

/// A function definition, or the initialiser of a variable outside functions.
/// Each template instantiation and each lambda is a body of its own.
struct Body {
  const clang::ValueDecl *Owner = nullptr;
  /// For a lambda, the expression that creates it.
  const Node *Creator = nullptr;
  llvm::SmallVector<const Node *, 1> Roots;
  Side Declared = Side::Host;
  /// Whether the call graph leads here from host code. For the verdict on one
  /// node, with branches taken into account, ask Execution.
  bool OnHost = false;
  /// Whether other files can get here without a call from this one.
  bool Exported = false;
  /// Whether this is code for both sides that another file's host code calls.
  bool IsCalledFromAfar = false;
  /// Whether this body is exported, or named by one that is live.
  bool Live = false;
  /// Whether a live kernel reaches this body.
  bool OnDevice = false;
  bool HasLabels = false;
  llvm::SmallVector<CallEdge, 2> Outgoing, Incoming;

  /// The direct calls of this body.
  llvm::SmallVector<Call, 2> callers() const;
  const clang::FunctionDecl *function() const {
    return llvm::dyn_cast<clang::FunctionDecl>(Owner);
  }
  /// The body that is not a lambda and holds this one.
  const Body &outermost() const {
    return Creator ? Creator->In->outermost() : *this;
  }
  bool isInstantiation() const;
  bool isMain() const { return function() && function()->isMain(); }
  bool any(llvm::function_ref<bool(const Node &)> Holds) const {
    return llvm::any_of(Roots, [&](const Node *N) { return N->any(Holds); });
  }
  void each(llvm::function_ref<void(const Node &)> Visit) const {
    for (const Node *Root : Roots)
      Root->each(Visit);
  }
};

} // namespace cusym

#endif
