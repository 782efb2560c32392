// Every place where code may change a holder, or what it leads to. A store
// through a local alias or in a callee counts as one of the holder's own:
//
//   Args args;
//   auto &in = args.in;
//   in = a;                  Assigns    .in
//   bind(args);              MayAssign  .out, if bind() assigns to that
//   registry.add(&args.n);   Escapes    .n
#ifndef CUSYM_FACTS_STORES_H
#define CUSYM_FACTS_STORES_H

#include "cusym/ast/CodeIndex.h"
#include "cusym/facts/Route.h"
#include <map>

namespace cusym {

struct Store {
  enum KindTy {
    Initialises,
    Assigns,
    MayAssign,
    /// Computes the new value from the old, as `++` does.
    Updates,
    /// Gives a container one more element.
    Appends,
    /// Lets the address go where it cannot be followed.
    Escapes,
    /// Returns the address, or a reference.
    Returns,
  };
  KindTy Kind;
  const Node *At;
  Route Target;
  /// The new value, where the text shows it.
  const Node *Value = nullptr;

  bool defines() const { return Kind <= MayAssign || Kind == Appends; }
  /// Whether the new value is null, or a struct that names nothing.
  bool isNull() const;
};

class Stores {
public:
  explicit Stores(const CodeIndex &Index) : Index(Index) {}

  llvm::ArrayRef<Store> to(const clang::Decl *Holder) const;
  /// Where \p Holder is named.
  llvm::ArrayRef<const Node *> references(const clang::Decl *Holder) const;

  /// Whether \p Var is a constant, or a local that keeps its first value.
  bool isUnchanged(const clang::VarDecl &Var) const;
  /// Whether nothing changes \p Holder or what it leads to.
  bool isReadOnly(const clang::Decl *Holder) const;
  /// Whether only elements of the container \p Var are changed, never its
  /// length.
  bool keepsShape(const clang::VarDecl &Var) const;
  /// Whether \p Var is a local reference or pointer that stays with the object
  /// it was given.
  bool isAlias(const clang::VarDecl &Var) const;

  /// Where \p Field may be changed through a pointer or a reference, other than
  /// in a constructor. Which object that changes cannot be told.
  llvm::ArrayRef<const Node *> indirect(const clang::FieldDecl &Field) const;

private:
  class Collector;
  struct Summary {
    std::vector<Store> All;
    bool IsReassigned = false, IsMoved = false, IsReadOnly = true,
         KeepsShape = true;
  };

  const Summary &summary(const clang::Decl *Holder) const;

  const CodeIndex &Index;
  mutable std::map<const clang::Decl *, Summary> Summaries;
  mutable std::map<const clang::FieldDecl *, std::vector<const Node *>>
      Indirect;
  mutable unsigned Depth = 0;
};

} // namespace cusym

#endif
