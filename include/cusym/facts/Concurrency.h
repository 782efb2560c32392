// What else may be running when host code gets to a use: other threads, and
// work in streams that a blocking copy does not wait for, or waits for in vain.
#ifndef CUSYM_FACTS_CONCURRENCY_H
#define CUSYM_FACTS_CONCURRENCY_H

#include "cusym/facts/Usage.h"

namespace cusym {

class Concurrency {
public:
  explicit Concurrency(const Facts &F);

  /// Whether a blocking copy at \p U would overtake work on its variable, given
  /// that the accesses before it have waited.
  bool overtakes(const Use &U) const;
  /// Whether there is work on \p Var in a stream that blocking copies ignore.
  bool hasWorkApart(const clang::VarDecl &Var) const;
  /// Whether, at \p N, queued work may be waiting for the host: a kernel that
  /// polls, or a callback.
  bool mayWaitForHost(const Node &N) const {
    return Waiting.contains(&N) || (HasWaiters && !Threaded.empty());
  }
  /// The bodies that other threads may run.
  const BodySet &threaded() const { return Threaded; }
  /// Whether nothing but this thread is seen to change \p Var between two of
  /// its blocking copies.
  bool isExclusive(const clang::VarDecl &Var) const;

private:
  struct Work {
    const Node *At, *Stream;
    /// The kernel, if its body is known; or the variable of a symbol copy.
    const Body *Kernel = nullptr;
    const clang::VarDecl *Var = nullptr;
    /// Whether a blocking copy may not wait for it.
    bool IsApart = false;
  };
  using NodeSet = llvm::DenseSet<const Node *>;
  class Search;

  bool isWaitedFor(const Node &Stream) const;
  void addWork(const Call &C);
  void findThreads();
  void findWaiters();
  BodySet deviceCodeWith(llvm::function_ref<bool(const Node &)> Holds) const;
  const std::vector<Work> &workApartOn(const clang::VarDecl &Var) const;

  const Facts &F;
  std::vector<Work> Queued;
  /// The calls that wait for the whole device.
  NodeSet Waits;
  /// The device code that loads a pointer, or calls some that does.
  BodySet UsesPointers;
  BodySet Threaded;
  NodeSet Waiting;
  bool HasWaiters = false;
  /// Whether this is a whole program, which makes only blocking streams.
  bool AllStreamsBlock = false;
  mutable std::map<const clang::VarDecl *, std::vector<Work>> Apart;
  mutable std::map<const clang::VarDecl *, NodeSet> Overtaken;
  mutable llvm::DenseMap<const clang::VarDecl *, bool> Exclusive;
};

} // namespace cusym

#endif
