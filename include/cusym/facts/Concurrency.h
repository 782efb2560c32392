// What else may be running when host code gets to a use: other threads, and
// work in streams that a blocking copy does not wait for.
#ifndef CUSYM_FACTS_CONCURRENCY_H
#define CUSYM_FACTS_CONCURRENCY_H

#include "cusym/facts/Facts.h"

namespace cusym {

class Concurrency {
public:
  explicit Concurrency(const Facts &F);

  /// Work that has been queued, and that nothing has waited for.
  struct Unfinished {
    /// The one stream that it is in, if this body names that.
    const Node *Stream = nullptr;
  };

  /// The work on \p U's variable that a blocking copy at \p U would overtake,
  /// given that the accesses before it have waited.
  std::optional<Unfinished> overtakenAt(const Use &U) const;
  /// Whether, at \p U, a kernel may be waiting for the host to set a variable.
  bool isPolledAt(const Use &U) const { return Polling.contains(U.Ref); }
  /// Whether nothing but this thread is seen to change \p Var between two of
  /// its blocking copies.
  bool isExclusive(const clang::VarDecl &Var) const;
  /// Whether \p N queues work in a stream of its own, or is a call that does.
  bool queues(const Node &N) const { return Queuing.contains(&N); }

private:
  struct Work {
    const Node *At, *Stream;
    /// The kernel, if its body is known; or the variable of a symbol copy.
    const Body *Kernel = nullptr;
    const clang::VarDecl *Var = nullptr;
    /// Whether a blocking copy may not wait for it.
    bool IsApart = false;
  };
  using States = llvm::DenseMap<const Node *, Unfinished>;
  class Search;

  void addWork(const Call &C);
  void findThreads();
  void findPolling();
  BodySet deviceCodeWith(llvm::function_ref<bool(const Node &)> Holds) const;
  std::vector<const Work *> workOn(const clang::VarDecl &Var,
                                   bool OnlyApart) const;

  const Facts &F;
  std::vector<Work> Queued;
  /// The calls that wait for the whole device.
  llvm::DenseSet<const Node *> Waits;
  llvm::DenseSet<const Node *> Queuing;
  /// The device code that loads a pointer, or calls some that does.
  BodySet UsesPointers;
  States Polling;
  /// The bodies that other threads run, unless they may run any.
  std::optional<BodySet> Threaded;
  mutable std::map<const clang::VarDecl *, States> Overtaken;
  mutable llvm::DenseMap<const clang::VarDecl *, bool> Exclusive;
};

/// Whether host code at \p U reads or writes the variable there and then.
bool accessesAtOnce(const Use &U);

} // namespace cusym

#endif
