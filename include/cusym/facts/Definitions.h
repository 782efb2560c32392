// Reaching definitions: which stores may have given a cell the value that it
// has at a reference to its holder.
//
//   a.p = x;                       // 1
//   if (gpu) a.p = y;              // 2
//   a.n = 4;                       //    another member, which hides nothing
//   if (gpu) use(a);               // only 2 reaches this
//   else use(a);                   // and only 1 this
#ifndef CUSYM_FACTS_DEFINITIONS_H
#define CUSYM_FACTS_DEFINITIONS_H

#include "cusym/facts/Execution.h"

namespace cusym {

struct Definition {
  /// Null for the value that the cell has when the body, or the holder's
  /// lifetime, begins.
  const Store *By = nullptr;
  /// Whether a store on the way may or may not have replaced the value.
  bool MayBeReplaced = false;
  /// Whether on the way the value was updated, as by `++`.
  bool IsUpdated = false;
  /// Whether on the way the cell's address was handed out, and whether to more
  /// than a local alias.
  bool IsExposed = false, IsLost = false;
  /// Whether on some path no store may have replaced the value.
  bool Survives = true;

  const Node *at() const { return By ? By->At : nullptr; }
  bool isSure() const { return !MayBeReplaced && !IsUpdated && !IsExposed; }
};

/// The definitions of one cell in one invocation.
class Reaching {
public:
  /// \p Reference names the holder or, if that reference has aliases(), is one
  /// of those.
  llvm::ArrayRef<Definition> at(const Node &Reference) const;
  llvm::ArrayRef<Definition> atExit() const { return AtExit; }
  /// The references to the holder that the store at \p Store may reach.
  llvm::ArrayRef<const Node *> usesOf(const Node *Store) const;
  bool isDefinedAt(const Node *At) const { return Uses.contains(At); }

  /// The references to the holder in other bodies.
  std::vector<const Node *> Elsewhere;
  /// The stores of something other than null, in this body and in others.
  llvm::SmallVector<const Node *, 2> Own, Foreign;

private:
  friend class Definitions;
  llvm::DenseMap<const Node *, llvm::SmallVector<Definition, 1>> ByUse;
  llvm::DenseMap<const Node *, llvm::SmallVector<const Node *, 2>> Uses;
  llvm::SmallVector<Definition, 1> AtExit;
};

class Definitions {
public:
  Definitions(const CodeIndex &Index, const Stores &Changes)
      : Index(Index), Changes(Changes) {}

  const Reaching &of(const Cell &Where, const Invocation &Run) const;

  /// If \p Reference only gives its holder's address to a local, as in
  /// "void *args[] = {&p}", the places that use that local.
  llvm::ArrayRef<const Node *> aliases(const Node &Reference) const;

private:
  class Finder;

  const CodeIndex &Index;
  const Stores &Changes;
  mutable std::map<std::pair<const Invocation *, Cell>, Reaching> Known;
};

} // namespace cusym

#endif
