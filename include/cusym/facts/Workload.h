// How host code stands to the work that the program gives the GPU: whether it
// can run with none, and whether each pass of a loop has some.
#ifndef CUSYM_FACTS_WORKLOAD_H
#define CUSYM_FACTS_WORKLOAD_H

#include "cusym/facts/Facts.h"
#include <set>

namespace cusym {

class Workload {
public:
  explicit Workload(const Facts &F);

  /// Whether the program asks if there is a GPU.
  bool countsDevices() const { return CountsDevices; }
  /// Whether \p N can be part of a run that ends well and launches none of the
  /// program's kernels, as a fallback for the CPU is.
  bool runsWithoutLaunch(const Node &N) const;
  /// Whether \p N makes a launch, a copy or a wait that no branch in it skips.
  bool givesWork(const Node &N) const { return Working.contains(&N); }

private:
  using NodeSet = llvm::DenseSet<const Node *>;

  const Facts &F;
  bool CountsDevices = false;
  /// The nodes that hold a launch, or a call that leads to one.
  NodeSet MayLaunch;
  /// Those in which no `if` or `switch` can skip it; and likewise for any work.
  NodeSet Launching, Working;
  /// The pre-order numbers of the returns and exits that report no failure.
  std::set<std::pair<const Body *, unsigned>> Successes;
  mutable llvm::DenseMap<const Body *, bool> CalledWithoutLaunch;
};

/// Whether \p N returns a constant that says that something went wrong.
bool returnsFailure(const Node &N, const Facts &F);

} // namespace cusym

#endif
