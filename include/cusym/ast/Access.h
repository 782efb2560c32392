// The one answer to "is this a load or a store".
#ifndef CUSYM_AST_ACCESS_H
#define CUSYM_AST_ACCESS_H

#include "cusym/ast/Node.h"

namespace cusym {

/// What is done with an object. A bitwise copy of a struct counts as a load or
/// a store, although C++ calls a constructor or an operator for it.
struct Access {
  enum KindTy {
    Load,
    Store,
    /// A load and then a store, as by `+=`.
    Update,
    /// Anything else, such as binding a reference or taking the address.
    Borrow,
  };
  KindTy Kind = Borrow;
  /// The cast, operator or call that makes the access.
  const Node *Operation = nullptr;
  /// The right side of an assignment.
  const Node *Value = nullptr;
  /// Whether the object gets there through `?:` or a comma.
  bool IsSelected = false;
  bool IsConst = false;

  bool stores() const { return Kind == Store || Kind == Update; }
  bool mayChange() const { return Kind != Load && !IsConst; }
};

/// What the parent of the glvalue \p Object does with it.
Access accessAt(const Node &Object);

/// Likewise, but above any parentheses, `?:` and commas around \p Object.
Access accessTo(const Node &Object);

/// The largest expression around \p N that designates a part of the same
/// object by members, subscripts and dereferences.
const Node &widestPart(const Node &N);

} // namespace cusym

#endif
