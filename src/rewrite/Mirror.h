// A stretch of host code that can work on a copy of a variable: one download
// before it, and one upload after it if it writes.
#ifndef CUSYM_REWRITE_MIRROR_H
#define CUSYM_REWRITE_MIRROR_H

#include "rewrite/CountedLoop.h"

namespace cusym {
struct Place;

struct Mirror {
  /// Consecutive statements, or one expression. The upload follows Last.
  const Node *First = nullptr, *Last = nullptr;
  /// A later statement up to which the copy is still read.
  const Node *Reader = nullptr;
  bool IsExpression = false;
  Placement Where;
  std::vector<const Use *> Uses;
  /// For each use, the expression that the copy replaces.
  std::vector<const Node *> Objects;
  bool Downloads = true, Uploads = false;
  /// Whether all uses of a table of several dimensions are subscripts, which
  /// suit any copy.
  bool OnlySubscripts = false;
  /// The loop whose bounds say which rows are touched, if not all may be.
  std::optional<CountedLoop> Rows;
  /// The returns that must upload first.
  std::vector<const Node *> Returns;

  /// Puts the copy in place of the variable, before other rewrites move text.
  void substitute(Editor &E);
  /// Moves an expression between the transfers, after its parts are rewritten.
  void enclose(Editor &E);

private:
  bool movesExpression() const { return IsExpression && Uploads; }

  void readByHelper(const Place &P, Editor &E);

  /// The statements of the upload.
  Lines After;
};

/// Whether all that \p U does is to have the runtime store a result in it.
bool isResultSlot(const Use &U);

/// Whether the copy of \p M must start with the device's bytes: some are read
/// before they are written, or are uploaded and never written.
bool needsDownload(const Mirror &M, const Survey &S);

} // namespace cusym

#endif
