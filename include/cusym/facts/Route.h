// Names for pieces of memory: a holder, and the way from it to the piece.
//
//   args.in         holder args, route .in
//   this->side[1]   holder the method, route * .side [1]
#ifndef CUSYM_FACTS_ROUTE_H
#define CUSYM_FACTS_ROUTE_H

#include "cusym/ast/Node.h"

namespace cusym {

/// One step of a route.
struct Selector {
  enum KindTy {
    /// Follows a pointer; `p[2]` has the index 2.
    Deref,
    Member,
    /// Of an array, a std::array or a std::vector.
    Element,
    /// Somewhere in another of the standard library's classes. The index is
    /// that within a pair or a tuple.
    Held,
  };
  static constexpr int64_t AnyIndex = -1;

  KindTy Kind;
  int64_t Index = AnyIndex;
  const clang::FieldDecl *Field = nullptr;
  /// The type of what is held.
  const clang::Type *Content = nullptr;

  static Selector member(const clang::FieldDecl *Field) {
    return {Member, AnyIndex, Field};
  }
  static Selector held(clang::QualType Content, int64_t Index) {
    return {Held, Index, nullptr,
            Content.getNonReferenceType().getCanonicalType().getTypePtr()};
  }
  auto key() const { return std::tie(Kind, Index, Field, Content); }
  bool operator<(const Selector &S) const { return key() < S.key(); }
  bool operator==(const Selector &S) const { return key() == S.key(); }
};

struct Route : llvm::SmallVector<Selector, 2> {
  using SmallVector::SmallVector;

  bool startsWith(Selector::KindTy Kind) const {
    return !empty() && front().Kind == Kind;
  }
  /// Whether the route only follows one pointer.
  bool isPointer() const { return size() == 1 && startsWith(Selector::Deref); }
  bool has(Selector::KindTy Kind) const {
    return llvm::any_of(*this,
                        [&](const Selector &S) { return S.Kind == Kind; });
  }
  bool followsPointer() const { return has(Selector::Deref); }
  /// The route without its first \p Steps steps.
  Route rest(size_t Steps = 1) const {
    return {begin() + std::min(Steps, size()), end()};
  }
  Route operator+(const Route &Tail) const {
    Route Whole = *this;
    Whole.append(Tail);
    return Whole;
  }
};

enum class Overlap { No, Maybe, Yes };

/// Whether the memory at \p Part lies in that at \p Whole, or is reached
/// through it.
Overlap covers(const Route &Whole, const Route &Part);

struct Cell {
  /// The canonical declaration of a variable or, for `this`, of a method.
  const clang::Decl *Holder;
  Route Path;

  const clang::VarDecl *variable() const {
    return llvm::dyn_cast<clang::VarDecl>(Holder);
  }
  /// Whether code that does not name the holder may get at the memory.
  bool isIndirect() const {
    return Path.followsPointer() ||
           (variable() && variable()->getType()->isReferenceType());
  }
  bool operator<(const Cell &C) const {
    return std::tie(Holder, Path) < std::tie(C.Holder, C.Path);
  }
  bool operator==(const Cell &C) const {
    return Holder == C.Holder && Path == C.Path;
  }
};

/// The holder that \p N names, or null.
const clang::Decl *holderAt(const Node &N);

/// Gives the value of a subscript, or Selector::AnyIndex.
using IndexValue = llvm::function_ref<int64_t(const Node &)>;
/// An IndexValue that knows only what the compiler knows.
int64_t literalIndex(const Node &N);

/// The cell that \p N designates or, if it is a prvalue, points to.
std::optional<Cell> cellOf(const Node &N, IndexValue Index = literalIndex);

/// The part of its object that \p Item of an initialiser list is for. The route
/// is empty for a base class, and for a list that only wraps the item.
Route partInitialisedBy(const Node &Item);

} // namespace cusym

#endif
