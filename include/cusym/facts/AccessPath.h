// Which part of which variable an expression designates.
#ifndef CUSYM_FACTS_ACCESSPATH_H
#define CUSYM_FACTS_ACCESSPATH_H

#include "cusym/ast/Node.h"
#include <optional>

namespace cusym {
class Facts;

struct PathStep {
  enum KindTy { Field, Element, Base, Reinterpret };
  KindTy Kind;
  /// The member access, subscript, dereference, addition or cast.
  const Node *At = nullptr;
  /// For an element: how many to move by. Null means none.
  const Node *Index = nullptr;
  bool Backwards = false;
  /// The type arrived at.
  clang::QualType Type;
  /// How far the step moves, where that is known at compile time.
  std::optional<int64_t> Bytes;
};

struct AccessPath {
  /// The expression that names Var.
  const Node *Root = nullptr;
  const clang::VarDecl *Var = nullptr;
  llvm::SmallVector<PathStep, 4> Steps;

  std::optional<int64_t> offset() const;
  /// The type of the part designated.
  clang::QualType type() const;
};

/// Whether to look through local references and unchanged local pointers.
enum class Aliases { Stop, Follow };

/// The object that the glvalue \p N designates.
std::optional<AccessPath> objectPath(const Node &N, const Facts &F,
                                     Aliases Mode);

/// The object that the pointer \p N points to.
std::optional<AccessPath> pointeePath(const Node &N, const Facts &F,
                                      Aliases Mode);

/// \p N without casts, and with a local replaced by the one value that it can
/// have there.
const Node &definingValue(const Node &N, const Facts &F);

/// The size of \p Type in bytes, if it is complete and fixed.
std::optional<int64_t> sizeOf(clang::QualType Type,
                              const clang::ASTContext &Ctx);

} // namespace cusym

#endif
