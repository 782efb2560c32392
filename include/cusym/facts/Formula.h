// Integers that depend on parameters and on the counters of loops.
//
//   void put(int row) { copy(4 * row + 8); }      the formula 4 * row + 8
//   for (int i = 0; i < 3; ++i) put(i);           gives the samples 8, 12, 16
#ifndef CUSYM_FACTS_FORMULA_H
#define CUSYM_FACTS_FORMULA_H

#include "cusym/ast/Node.h"
#include "llvm/ADT/MapVector.h"

namespace cusym {
class Facts;
struct ExternalPlace;

/// A constant, plus a multiple of each of some variables.
struct Formula {
  int64_t Constant = 0;
  llvm::SmallMapVector<const clang::VarDecl *, int64_t, 1> Terms = {};

  std::optional<int64_t> exact() const {
    return Terms.empty() ? std::optional(Constant) : std::nullopt;
  }
  /// This formula plus \p Factor times \p Other, unless that overflows.
  std::optional<Formula> plus(const Formula &Other, int64_t Factor = 1) const;
};

/// The value of \p N, in terms of unchanged parameters and of loop counters.
std::optional<Formula> formulaOf(const Node &N, const Facts &F);

/// \p Value as its constant, and then a factor for each parameter of \p
/// Function. Empty if it has other terms.
std::vector<int64_t> factorsOf(const std::optional<Formula> &Value,
                               const clang::FunctionDecl &Function);

/// Whether \p N has a number in it that comes from a parameter or a counter.
bool hasVariableNumber(const Node &N, const Facts &F);
/// Whether code that is not seen gets such a number before \p N. It may throw,
/// as in "require(count <= 4)".
bool mayBeRefused(const Node &N, const Facts &F);

/// Values that some formulas are seen to have together.
struct Sample {
  llvm::SmallVector<int64_t, 2> Values;
  /// The calls and the loops that give them, from the inside out.
  llvm::SmallVector<const Node *, 2> Sources;
  /// The call in another file that comes before all those, if one does.
  const ExternalPlace *Far = nullptr;
};

/// Samples of \p Formulas with which the host gets to \p At, and no test of
/// something unknown can keep it away. Of a loop, the first two passes and the
/// last are taken.
std::vector<Sample> samplesOf(llvm::ArrayRef<Formula> Formulas, const Node &At,
                              const Facts &F);

/// What \p Value is in the second pass of a loop of unknown length, if it
/// depends only on that loop's counter and every pass gets to \p At.
std::optional<Sample> secondPassOf(const Formula &Value, const Node &At,
                                   const Facts &F);

} // namespace cusym

#endif
