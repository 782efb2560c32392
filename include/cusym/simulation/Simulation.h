// What happens when the program runs, as far as that is certain.
//
// The host's code is run on values that may be unknown: from `main`, and from
// each function that only other files call. A launch runs its kernel on the
// arguments that it has there. At a test of something unknown both sides are
// run, and what follows keeps only what holds after both:
//
//   upload(x, first);
//   if (verbose) wait(first);      the upload may have finished,
//   launch(reader, second);        so this is no incident
//
// Code that cannot be seen may do anything. An incident is therefore on a path
// that is seen, and nothing unseen can have prevented it.
#ifndef CUSYM_SIMULATION_SIMULATION_H
#define CUSYM_SIMULATION_SIMULATION_H

#include "cusym/facts/Facts.h"

namespace cusym {

/// Where a piece of memory is, and so who may use it and who frees it.
enum class Region : uint8_t {
  Unknown,
  /// Ordinary host memory: a variable, or what these three hand out.
  Variable,
  Malloc,
  New,
  Container,
  Pinned,
  Managed,
  Device,
  /// A device variable on one device, and the host's shadow of it.
  Symbol,
  Shadow,
  /// The variables of a kernel.
  Private,
  /// No memory, but a stream, an event, a graph or a thread.
  Handle,
  Freed,
};

inline bool isPageable(Region Where) {
  return Where >= Region::Variable && Where <= Region::Container;
}

/// Something that the program does.
struct Step {
  /// In host code. For a kernel, this is the launch.
  const Node *At = nullptr;
  /// Where the kernel makes the access, if one does.
  const Node *Inside = nullptr;
  /// The calls that lead to At, from the inside out.
  llvm::SmallVector<const Node *, 2> Calls = {};
  /// The argument that names the stream, if there is one.
  const Node *Stream = nullptr;
  bool Writes = false;

  explicit operator bool() const { return At; }
};

struct Incident {
  enum KindTy {
    /// The kernel of Now needs a variable that has no value...
    Unset,
    /// ...since the upload Before was for another device than Cause chose,
    OtherDevice,
    /// ...or since the reset Cause came after it.
    AfterReset,
    /// Now uses the address that Before looked up on another device.
    ForeignAddress,

    /// The kernel of Now uses what the host made at Cause. Before is the copy
    /// that took it to the device; with none, it was an argument.
    HostPointer,
    HostVTable,
    HostFunction,

    /// The host's access Now to pinned memory does not wait for Before.
    EarlyAccess,
    /// Nothing orders Before and Now, and one of them writes the variable.
    Unordered,
    /// Now is a blocking copy in the capture that Before began.
    BlocksCapture,
    /// Now launches a graph with the upload Before, whose source Cause is gone.
    DeadSource,
    /// Another thread's upload Before can come between the upload Cause and its
    /// launch Now.
    ThreadRace,

    /// For these, Cause is the allocation. The host accesses device memory,
    HostAccess,
    /// a copy takes pageable memory for the device's,
    WrongKind,
    /// memory is given to a function that cannot free it,
    WrongFree,
    /// or a copy is larger than its device memory.
    SmallAllocation,
  };

  KindTy Kind;
  /// The device variable, unless it is about ordinary memory.
  const clang::VarDecl *Var = nullptr;
  Step Now = {}, Before = {};
  const Node *Cause = nullptr;
  /// The memory that it is about, and the other side of a copy.
  Region Where = Region::Unknown, Other = Region::Unknown;
  /// The argument of Now that is at fault.
  const Node *Argument = nullptr;
  /// The host variable that a kernel is led to, if it is one.
  const clang::VarDecl *Memory = nullptr;
  /// A variable of the function of Now that holds the stream of Before.
  const clang::VarDecl *Stream = nullptr;
  /// The devices of Before and Now, where -1 is unknown; or the sizes of the
  /// allocation and the copy, as multiples of one number if they are Relative.
  int64_t First = 0, Second = 0;
  bool IsRelative = false;
  /// Whether the kernel follows the variable as a pointer.
  bool IsFollowed = false;
  /// Whether the rest of the run agrees with the evident cure: the data must go
  /// the way of a copy's pointers, or nothing else frees the memory.
  bool IsCureSure = false;

  /// Whether an upload in one stream replaces the value that is another's.
  bool isOverwrite() const {
    return Kind == Unordered && Now.Writes && !Now.Inside && Now.Stream &&
           Before.Writes != (Before.Inside != nullptr);
  }
};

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

class Simulation {
public:
  Simulation(const Facts &F, SimulationOptions Options);

  const Facts &facts() const { return F; }
  const SimulationOptions &options() const { return Options; }
  /// Each once for its places in the code.
  llvm::ArrayRef<Incident> incidents() const { return Incidents; }

private:
  const Facts &F;
  SimulationOptions Options;
  std::vector<Incident> Incidents;
};

} // namespace cusym

#endif
