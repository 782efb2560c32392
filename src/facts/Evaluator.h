// The solver's arithmetic: the values of expressions, what a statement does to
// the constants, and what a branch says about them.
#ifndef CUSYM_FACTS_EVALUATOR_H
#define CUSYM_FACTS_EVALUATOR_H

#include "cusym/facts/Execution.h"

namespace cusym {

class Evaluator {
public:
  /// \p On is the path to work on. Without one, values are those that hold on
  /// every path.
  Evaluator(const Invocation &Run, Paths::Group *On)
      : Run(Run), Owner(Run.Owner), On(On),
        Steps(Budget::forQuestion(Owner.Index.unfollowed())) {}

  Range value(const Node &N);
  /// Applies the effect of the one node \p N.
  void apply(const Node &N);
  /// Keeps what later questions need to know of \p N, in Run's solution.
  void record(const Node &N);
  /// Goes along \p E out of \p From. False if the path cannot.
  bool take(const ControlFlow::Block &From, const ControlFlow::Edge &E);
  /// Notes the value of \p C, unless it may change unseen.
  void set(const Cell &C, const Range &Value);
  /// Forgets the cells that nothing reads from \p Position on.
  void prune(unsigned Position);

private:
  Range constant(const Node &N) const;
  Range load(const Node &Load);
  Range cast(const Node &N);
  Range binary(const Node &N);
  Range arithmetic(clang::BinaryOperatorKind Op, const Range &L, const Range &R,
                   const Node &N) const;
  Range call(const Call &C);
  bool narrow(const Node &N, const Range &Allowed);

  std::optional<Cell> locate(const Node &Object);
  bool isTracked(const Cell &C) const;
  const Node *formula(const Node &Object) const;

  void describe(const Node &N, const Cell &As, Constants &Out);
  void describeObject(const Node &Object, const Cell &As, Constants &Out);
  const Invocation::Solution *outcome(const Call &C) const;
  void forgetAliases(const Node &N);

  const Invocation &Run;
  const Execution &Owner;
  Paths::Group *On;
  /// Locals that each use the one before twice would take exponential time.
  Budget Steps;
};

} // namespace cusym

#endif
