// The tests that stand between the start of a body and each of its nodes.
#ifndef CUSYM_SUMMARY_GUARDS_H
#define CUSYM_SUMMARY_GUARDS_H

#include "cusym/facts/Facts.h"
#include "summary/Summary.h"

namespace cusym::summary {

class Guards {
public:
  Guards(const Body &B, const Facts &F);

  Guard at(const Node &N) const {
    const Test *Last = Innermost[N.First - First];
    return Last ? Last->Sum : Guard();
  }
  /// The conditions of those tests, and of the loops around \p N.
  llvm::SmallVector<const Node *, 4> conditionsAt(const Node &N) const;

private:
  struct Test {
    const Node *Condition;
    const Test *Outer;
    /// Of this test and those before it.
    Guard Sum;
  };

  const Test *after(const Test *Outer, const Node &Condition, Guard Own);
  Guard classify(const Node &Condition, bool Holds) const;
  const Test *visit(const Node &N, const Test *Under);
  const Test *visitBranches(const Node &N, const Node &Condition,
                            const Test *Under);

  const Facts &F;
  unsigned First;
  std::deque<Test> Tests;
  std::vector<const Test *> Innermost;
};

} // namespace cusym::summary

#endif
