// A stretch of host code that can work on a copy of a variable: one download
// before it, and one upload after it if it writes.
#ifndef CUSYM_REWRITE_MIRROR_H
#define CUSYM_REWRITE_MIRROR_H

#include "rewrite/CountedLoop.h"

namespace cusym {

struct Mirror {
  /// Consecutive statements, or one expression.
  const Node *First = nullptr, *Last = nullptr;
  bool IsExpression = false;
  Placement Where;
  std::vector<const Use *> Uses;
  /// For each use, the expression that the copy replaces.
  std::vector<const Node *> Objects;
  bool Downloads = true, Uploads = false;
  /// The loop whose bounds say which rows are touched, if not all may be.
  std::optional<CountedLoop> Rows;
  /// The returns that must upload first.
  std::vector<const Node *> Returns;

  /// Puts the copy in place of the variable, before other rewrites move text.
  void substitute(Editor &E);
  /// Moves an expression between the transfers, after its parts are rewritten.
  void enclose(Editor &E);

private:
  bool movesExpression() const {
    return IsExpression && (Where.inPlace() || Uploads);
  }

  Lines Before, After;
};

} // namespace cusym

#endif
