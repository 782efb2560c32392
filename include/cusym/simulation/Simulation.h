// What happens when the program runs, as far as that is certain.
//
// The host's code is run on values that may be unknown: from `main`, and from
// each function that only other files call. A launch runs its kernel on the
// arguments that it has there. At a test of something unknown both sides are
// run, and what follows keeps only what holds after both:
//
//   upload(x, first);
//   if (verbose) wait(first);      the upload may have finished,
//   launch(reader, second);        so the two are in order
//
// Code that cannot be seen may do anything. An event is therefore on a path
// that is seen, and nothing unseen can have changed what the state says there.
//
// The simulation passes no verdict. It announces events to its observers, which
// read its state and keep their own:
//
//   struct Frees : Observer {
//     void onFree(const Free &Event) override { Failed += Event.Fails; }
//     int Failed = 0;
//   };
//   S.subscribe(std::make_unique<Frees>());
//   S.run();
#ifndef CUSYM_SIMULATION_SIMULATION_H
#define CUSYM_SIMULATION_SIMULATION_H

#include "cusym/simulation/State.h"
#include "cusym/simulation/Users.h"

namespace cusym {

struct SimulationOptions {
  /// Whether to look at memory that is no device variable.
  bool OrdinaryMemory = false;
  /// Whether other code may call this file's functions for several streams at
  /// once.
  bool ConcurrentCallers = false;
  /// Whether the file has errors, and where they are, missing headers included.
  /// One may have dropped just the wait or the upload that matters, so nothing
  /// is run unless all their places are known.
  bool HasErrors = false;
  std::vector<clang::SourceLocation> Errors = {};
};

/// Whether the order of events can matter for a device variable of this file:
/// it queues symbol copies, launches in streams, chooses or resets the device,
/// captures, or starts threads.
bool dependsOnOrderOfEvents(const Facts &F);

/// Is told of each event before it takes effect, on each path that gets there.
class Observer {
public:
  using Value = simulation::Value;

  /// A load or a store.
  struct Access {
    Value Address;
    std::optional<int64_t> Size;
    bool Writes;
    const Node &At;
  };
  /// A copy or a fill that takes no symbol.
  struct Copy {
    const Call &C;
    Value To, From, Count;
    std::optional<CopyKind> Kind;
  };
  struct Free {
    Value Pointer;
    const Node &At, &Argument;
    /// The memory that the function is for, and whether it is seen to get
    /// other.
    Region Accepts;
    bool Fails;
  };

  virtual ~Observer() = default;

  virtual void onHostAccess(const Access &) {}
  virtual void onKernelAccess(const Access &) {}
  /// The kernel makes a virtual or an indirect call of \p Target.
  virtual void onKernelCall(const Value & /*Target*/, const Node & /*At*/) {}
  /// The kernel uses what it read from a variable that has no value.
  virtual void onUnsetUse(const Value &, simulation::Need) {}
  /// A kernel that names \p Var is launched on \p Device, or may be in code
  /// that is stepped over.
  virtual void onLaunch(const clang::VarDecl & /*Var*/, int64_t /*Device*/) {}
  /// A copy or a launch that uses a device variable is put in its stream.
  virtual void onEnqueue(const simulation::MemoryAccess &) {}
  virtual void onLookUp(simulation::BlockId /*Symbol*/, const Node & /*At*/) {}
  virtual void onCopy(const Copy &) {}
  virtual void onFree(const Free &) {}
  /// Any call of the runtime or of another library.
  virtual void onLibraryCall(const Call &, llvm::ArrayRef<Value> /*Given*/) {}
  /// All entry points have run, if any did.
  virtual void onEnd() {}

  /// Whether it has reported on \p Var, which then leaves no doubt to list.
  virtual bool hasReported(const clang::VarDecl & /*Var*/) const {
    return false;
  }
};

class Simulation {
public:
  struct KernelLaunch {
    Step Did;
    /// The blocks that its arguments point to.
    llvm::SmallVector<std::pair<const Node *, simulation::BlockId>, 4> Passed;
    /// The host's Conditions::Doubt.
    unsigned Doubt = 0;
    /// Whether an undecided test, a later pass of a loop or a call that may
    /// throw leads to it.
    bool IsDoubtful = false;
  };

  static std::unique_ptr<Simulation> create(const Facts &F,
                                            SimulationOptions Options);
  virtual ~Simulation() = default;

  void subscribe(std::unique_ptr<Observer> New) {
    Observers.push_back(std::move(New));
  }
  /// Runs each entry point, once for all observers.
  virtual void run() = 0;

  const Facts &facts() const { return F; }
  const SimulationOptions &options() const { return Options; }
  /// Whether the file's host code has a call that does \p What.
  bool uses(Operation What) const {
    return Operations.contains(static_cast<int>(What));
  }
  const simulation::VariableUsers &usersOf(const clang::VarDecl &Var) const {
    assert(Variables.contains(&Var) && "not a device variable of this file");
    return Variables.find(&Var)->second;
  }
  /// Whether \p B was never given up or stepped over.
  bool isFollowed(const Body &B) const { return !Unfinished.contains(&B); }

  // The state at the event that is being announced.
  const simulation::State &state() const { return Now; }
  const simulation::Block &block(simulation::BlockId Id) const {
    assert(Id < Blocks.size());
    return Blocks[Id];
  }
  Region regionOf(simulation::BlockId Id) const { return Now.Mem.regionOf(Id); }
  /// Whether no undecided test since \p Id was made could have led elsewhere.
  /// Such a test may well ask where that memory is.
  bool isSure(simulation::BlockId Id) const {
    return Now.Path.Doubt <= block(Id).Born;
  }
  bool isPageable(const simulation::Value &Pointer) const;
  /// Negative if its number is unknown.
  int64_t currentDevice() const;
  simulation::BlockId legacyStream() const { return Legacy; }
  const KernelLaunch &runningLaunch() const {
    assert(Launch && "no kernel is running");
    return *Launch;
  }
  /// Whether \p A and \p B are seen to share a byte of the block \p In.
  bool overlap(simulation::BlockId In, simulation::Extent A,
               simulation::Extent B) const;
  /// Whether two uploads are seen to bring different data.
  bool differ(const simulation::MemoryAccess &A,
              const simulation::MemoryAccess &B) const;
  virtual const Body &entry() const = 0;
  /// \p At, with the calls that lead there.
  virtual Step stepAt(const Node &At) const = 0;
  /// A variable of the function of \p At that holds \p Stream, or null.
  virtual const clang::VarDecl *holderOf(simulation::BlockId Stream,
                                         const Node &At) const = 0;

protected:
  Simulation(const Facts &F, SimulationOptions Options);

  template <class... Parameters, class... Arguments>
  void announce(void (Observer::*Event)(Parameters...),
                const Arguments &...Given) {
    if (Now.IsReached)
      for (const std::unique_ptr<Observer> &Each : Observers)
        (*Each.*Event)(Given...);
  }

  const Facts &F;
  const SimulationOptions Options;
  std::vector<std::unique_ptr<Observer>> Observers;
  llvm::SmallDenseSet<int> Operations;
  simulation::Users Variables;
  BodySet Unfinished;

  std::deque<simulation::Block> Blocks;
  std::vector<simulation::BlockId> Globals;
  simulation::Unknowns Unknowns;
  simulation::State Now;
  simulation::BlockId Legacy = 0;
  /// Null while the host runs.
  const KernelLaunch *Launch = nullptr;
};

} // namespace cusym

#endif
