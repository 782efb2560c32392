// All that is known at one point of a simulation.
#ifndef CUSYM_SIMULATION_STATE_H
#define CUSYM_SIMULATION_STATE_H

#include "cusym/simulation/Memory.h"

namespace cusym::simulation {

/// Which devices may have a value for one variable. A device has its number or,
/// if that is unknown, a negative one that stands for it.
struct Settings {
  bool IsAnywhere = false;
  llvm::SmallVector<int64_t, 2> Devices;
  /// Those of them on which every path has set it.
  llvm::SmallVector<int64_t, 2> SureDevices;
  /// An upload that every path has made, its device, and a reset of that since.
  const Step *Upload = nullptr;
  int64_t UploadedOn = 0;
  const Node *Reset = nullptr;
  /// Whether no device had been chosen at that upload.
  bool WasByDefault = false;

  bool mayBeSetOn(int64_t Device) const;
  bool join(const Settings &Other);
};

/// A use of a device variable, or of the pinned side of its copy.
struct MemoryAccess {
  Step Did;
  const clang::VarDecl *Var;
  BlockId Block;
  Extent Bytes;
  /// For an upload: where the data came from, and what is known of it.
  Value Source = {};
  std::map<int64_t, Contents::Cell> Data = {};
  /// When the source had last been written.
  unsigned Version = 0;
  /// Its stream, or 0 if that is unknown.
  BlockId Stream = 0;
  /// The thread, and the number of the lock that it held or 0.
  BlockId Thread = 0;
  unsigned Lock = 0;
  /// Whether the state keeps its order among the streams, and among the
  /// threads.
  bool IsInStreamOrder = false, IsInThreadOrder = false;
  /// Whether the variable's last upload may only have repeated the one before.
  bool FollowsRepetition = false;

  bool isCopy() const { return !Did.Inside; }
};

/// The uses that may not be finished, each with the streams, events or threads
/// that come after it.
class Order {
public:
  struct Entry {
    const MemoryAccess *Use;
    /// The first is the one that it is in.
    llvm::SmallVector<BlockId, 4> Followers;

    bool precedes(BlockId Id) const {
      return llvm::is_contained(Followers, Id);
    }
  };

  llvm::ArrayRef<Entry> open() const { return Open; }
  /// Returns the oldest use if that had to make room, or else null.
  const MemoryAccess *add(const MemoryAccess &Use, BlockId In);
  /// Puts \p Later after all that a follower that \p IsEarlier comes after.
  void chain(BlockId Later, llvm::function_ref<bool(BlockId)> IsEarlier);
  void chain(BlockId Later, BlockId Earlier);
  /// Makes \p Id come after nothing.
  void detach(BlockId Id);
  /// Drops what \p Id comes after.
  void finish(BlockId Id);
  void finishAll() { Open.clear(); }
  /// Keeps what is open in both, after all that it may be after in either.
  bool join(const Order &Other);

private:
  std::vector<Entry> Open;
};

/// What the undecided tests on a path leave open.
struct Conditions {
  /// The number of the last test that could have led elsewhere, or 0.
  unsigned Doubt = 0;
  /// Whether a kernel gets here only if a count that may be zero is not.
  bool MayBeEmpty = false;
  /// Whether one is a test of a size that would not be known again.
  bool HasUnrecordedTest = false;
};

struct State {
  explicit State(Memory Mem) : Mem(std::move(Mem)) {}

  /// False where no path gets to.
  bool IsReached = true;
  Conditions Path;
  Memory Mem;

  /// The current device, and the call that chose it.
  Value Device;
  const Node *Choice = nullptr;
  std::map<const clang::VarDecl *, Settings> Variables;
  bool HasRunUnseenCode = false;

  Order Streams, Threads;
  /// Whether a stream may be waiting for something that the host has yet to do.
  bool MayHoldStream = false;
  /// The open captures by their streams, each with its graph and its start.
  std::map<BlockId, std::pair<BlockId, const Step *>> Captures;
  /// How many locks the thread holds, and a number for the outermost or 0.
  unsigned Locks = 0, Lock = 0;

  /// A measure of what it costs to copy or to join.
  size_t size() const { return Mem.size() + Variables.size(); }
  /// Keeps what holds in \p Other too. Returns whether anything was given up.
  /// \p Widens is for the head of a loop.
  bool join(const State &Other, bool Widens = false);
};

} // namespace cusym::simulation

#endif
