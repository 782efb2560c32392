// A stretch of host code that can work on a copy of a variable: one download
// before it, and one upload after it if it writes.
#ifndef CUSYM_REWRITE_MIRROR_H
#define CUSYM_REWRITE_MIRROR_H

#include "rewrite/CountedLoop.h"

namespace cusym {
struct Place;

struct Mirror {
  /// Consecutive statements, or one expression.
  const Node *First = nullptr, *Last = nullptr;
  bool IsExpression = false;
  Placement Where;
  std::vector<const Use *> Uses;
  /// For each use, the expression that the copy replaces.
  std::vector<const Node *> Objects;
  bool Downloads = true, Uploads = false;
  /// Whether it uploads bytes that the program may not have written.
  bool WritesBack = false;
  /// Whether all uses of a table of several dimensions are subscripts, which
  /// suit any copy.
  bool OnlySubscripts = false;
  /// A statement after Last whose reads use the copy too.
  const Node *Reader = nullptr;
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
    return IsExpression && !IsRead && (Where.inPlace() || Uploads);
  }

  bool readByHelper(const Place &P, Editor &E);
  std::optional<std::string> allocatorFor(Editor &E) const;

  Lines Before, After;
  /// Set where a helper makes the copy.
  bool IsRead = false;
  std::optional<std::string> Allocator;
};

} // namespace cusym

#endif
