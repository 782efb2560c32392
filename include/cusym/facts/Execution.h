// Which code can run, and with which constants.
//
// A body is solved once for each set of constants that it is called with:
//
//   void put(int &to, bool onGpu) {
//     if (onGpu) upload(to); else to = 1;
//   }
//   put(x, true);     // this invocation of put() never reaches "to = 1"
//
// The same solver serves every other fact that depends on the order of events;
// see Invocation::explore().
#ifndef CUSYM_FACTS_EXECUTION_H
#define CUSYM_FACTS_EXECUTION_H

#include "cusym/ast/ControlFlow.h"
#include "cusym/facts/OtherFiles.h"
#include "cusym/facts/Range.h"
#include "cusym/facts/Stores.h"

namespace cusym {
class Execution;

/// What is known of the cells at one point. The others are unknown.
using Constants = std::map<Cell, Range>;

/// What a client of the solver remembers of a path, such as its last store.
struct Tag {
  const Node *At = nullptr;
  unsigned Flags = 0;

  bool operator==(const Tag &T) const { return At == T.At && Flags == T.Flags; }
};

/// The paths that lead to one point. Those with the same tag are merged, and
/// the others are kept apart, each with the conditions that it has passed.
class Paths {
public:
  struct Group {
    Tag Mark;
    Constants Known;
  };

  /// Returns whether that changed anything.
  bool add(const Group &G, bool Widen = false);
  void retag(llvm::function_ref<Tag(Tag)> New);

  llvm::SmallVector<Group, 1> Groups;
};

/// One body, with what is known of its parameters.
class Invocation {
public:
  Invocation(const Execution &Owner, const Body &B, Constants Entry)
      : Owner(Owner), B(B), Entry(std::move(Entry)) {}

  const Body &body() const { return B; }
  const ControlFlow &flow() const;

  /// False if constants, or a jump, keep \p N from running.
  bool reaches(const Node &N) const;
  /// Whether, after the position \p Since, a test that no constant decides can
  /// lead past \p N. The test of a loop, and one that ends the program or
  /// throws, do not count.
  bool isAvoidable(const Node &N, unsigned Since = 0) const;
  /// Whether the host is seen to get to \p N. In code for both sides, a flag of
  /// unknown value may be just what keeps the host away.
  bool leadsHostTo(const Node &N) const;
  Range valueOf(const Node &N) const;
  /// The invocation that the call \p C makes of \p Callee.
  const Invocation &enter(const Call &C, const Body &Callee) const;

  /// The flags and numbers among the arguments of \p C that are constants.
  std::vector<KnownArgument> knownArguments(const Call &C) const;

  /// The solver. Runs forwards through \p W along the paths that are possible,
  /// and calls \p Visit at each node, again until nothing changes. Returns the
  /// paths that get to the exit.
  Paths explore(Window W,
                llvm::function_ref<void(const Node &, Paths &)> Visit) const;

private:
  friend class Evaluator;
  struct Solution {
    std::vector<bool> Reached;
    /// For each block, the furthest block that it leads to.
    std::vector<unsigned> Furthest;
    /// For each block, the last position from which an edge leads past it.
    std::vector<std::optional<unsigned>> Bypass;
    /// For each block, whether the test of a flag can lead past it.
    std::vector<bool> Flagged;
    /// The values of loads and calls, and the parameters that calls pass.
    llvm::DenseMap<const Node *, Range> Values;
    llvm::DenseMap<const Node *, Constants> Arguments;
    Constants AtExit;
    std::optional<Range> Result;
    /// Whether what was known of some cell closed an edge.
    bool RulesOut = false;
    bool Returns = false;
  };

  const Solution &solution() const;

  void findBypasses() const;

  const Execution &Owner;
  const Body &B;
  Constants Entry;
  mutable Solution Solved;
  mutable enum { New, Solving, Completing, Done } Progress = New;
};

class Execution {
public:
  Execution(const CodeIndex &Index, const Stores &Changes, OtherFiles &Others)
      : Index(Index), Changes(Changes), Others(Others) {}

  /// \p B with nothing known of its parameters.
  const Invocation &general(const Body &B) const { return invoke(B, {}); }
  /// \p B as another file calls it.
  const Invocation &given(const Body &B,
                          llvm::ArrayRef<KnownArgument> Arguments) const;
  /// The calls of \p B in other files' host code, if it is for both sides.
  llvm::ArrayRef<ExternalCall> externalCalls(const Body &B) const;
  /// The ways in which the host is seen to run \p B.
  llvm::ArrayRef<const Invocation *> onHost(const Body &B) const;
  /// Whether the host may run \p B with no call from this file.
  bool isEntryPoint(const Body &B) const;
  bool runsOnHost(const Node &N) const;
  /// The place that first shows that the host runs \p B, or null.
  const Node *hostCall(const Body &B) const;

  /// The value of the integer \p N, if it is the same whatever the caller.
  std::optional<int64_t> constant(const Node &N) const;

  /// Whether this file has `main`, and no other is seen to call \p B.
  bool hasOnlyLocalCalls(const Body &B) const;

private:
  friend class Evaluator;
  friend class Invocation;

  /// What the solver needs to know of a holder in one body.
  struct Tracking {
    /// The last position at which its value can matter.
    unsigned LastUse = 0;
    /// The parts that may change unseen.
    llvm::SmallVector<Route, 1> Lost;
  };
  /// What all invocations of a body share.
  struct Shared {
    Shared(const Body &B, const CodeIndex &Index) : Flow(B, Index) {}

    ControlFlow Flow;
    llvm::DenseMap<
        const Node *,
        llvm::SmallVector<std::pair<const clang::Decl *, const Store *>, 1>>
        StoresAt;
    std::map<const clang::Decl *, Tracking> Holders;
  };
  struct Runs {
    std::map<Constants, Invocation> All;
    llvm::SetVector<const Invocation *> OnHost;
    const Node *HostCall = nullptr;
    bool IsSettled = false;
  };

  const Invocation &invoke(const Body &B, const Constants &Entry) const;
  const Shared &shared(const Body &B) const;
  void settle(const Body &B) const;
  bool isInstantiatedWithClass(const Body &B) const;
  /// Whether this file has `main`, and calls none of the project's other files.
  bool isWholeProgram() const;
  /// The first value of the host's global \p Var, if nothing can change it.
  Range fixedValue(const clang::VarDecl &Var) const;

  const CodeIndex &Index;
  const Stores &Changes;
  OtherFiles &Others;
  mutable std::map<const Body *, Shared> Bodies;
  mutable std::map<const Body *, Runs> RunsOf;
  mutable llvm::DenseMap<const clang::VarDecl *, Range> FixedValues;
  mutable std::optional<bool> IsWholeProgram;
  /// How many solutions are waiting for that of a callee.
  mutable unsigned Depth = 0;
};

} // namespace cusym

#endif
