// The values of a simulation, and the blocks of memory that hold them.
#ifndef CUSYM_SIMULATION_MEMORY_H
#define CUSYM_SIMULATION_MEMORY_H

#include "cusym/facts/Facts.h"
#include "cusym/facts/Range.h"
#include "cusym/runtime/Region.h"
#include "llvm/ADT/IntrusiveRefCntPtr.h"

namespace cusym {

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
  /// For a copy, the device variable that it writes, if any.
  const clang::VarDecl *Target = nullptr;

  explicit operator bool() const { return At; }
};

} // namespace cusym

namespace cusym::simulation {

/// The number of a block. None has the number 0.
using BlockId = unsigned;

struct Needs;

struct Value {
  enum KindTy : uint8_t { Unknown, Integer, Real, Pointer, Function, VTable };

  KindTy Kind = Unknown;
  /// Whether it differs from one thread of a kernel to the next.
  bool IsPerThread = false;
  /// Whether it comes from the program's input, so that some run has any value.
  /// Another unknown value may be the same in every run.
  bool IsInput = false;
  /// Whether Number is a pointer's offset, and not only that of one thread.
  bool HasOffset = true;
  /// Whether the host took this address of a function or a vtable.
  bool IsOfHost = false;
  /// A pointer's block. An unknown integer with an Id is Number times the one
  /// value that this Id stands for.
  unsigned Id = 0;
  int64_t Number = 0;
  /// The function, or the class of the vtable.
  const clang::Decl *Names = nullptr;
  /// The device variable that this came from, if that had no value.
  const clang::VarDecl *Lacks = nullptr;
  /// Where the host took the address that Names stands for, or where a kernel
  /// read the variable that Lacks a value.
  const Node *From = nullptr;
  /// The copy that took it to the device.
  const Step *Via = nullptr;
  /// In a kernel's local: what it was computed from. That is needed only if the
  /// local is read.
  const Needs *Deferred = nullptr;

  static Value of(int64_t Number, KindTy Kind = Integer) {
    Value V;
    V.Kind = Kind;
    V.Number = Number;
    return V;
  }
  static Value at(BlockId Block) {
    Value V = of(0, Pointer);
    V.Id = Block;
    return V;
  }
  BlockId block() const { return Kind == Pointer ? Id : 0; }
  std::optional<int64_t> integer() const {
    return Kind == Integer ? std::optional(Number) : std::nullopt;
  }
  /// Whether it is an integer that is known, or at least known again.
  bool isNumber() const {
    return Kind == Integer ? Id == 0 : Kind == Unknown && Id != 0;
  }
  std::optional<int64_t> offset() const {
    return Kind == Pointer && HasOffset ? std::optional(Number) : std::nullopt;
  }
  std::optional<bool> truth() const {
    return Kind == Unknown ? std::nullopt
                           : std::optional(Kind > Real || Number != 0);
  }
  /// This pointer, \p Bytes further on.
  Value moved(std::optional<int64_t> Bytes) const;
  auto key() const {
    return std::tie(Kind, HasOffset, IsOfHost, Id, Number, Names, Lacks);
  }
  /// Whether the two are known to be equal.
  bool isSame(const Value &V) const {
    return (Kind != Unknown || Id) && HasOffset && key() == V.key();
  }
};

/// How a kernel uses a value.
enum class Need { AsTerm, AsValue, AsPointer };
struct Needs : llvm::SmallVector<std::pair<Value, Need>, 0> {};

/// The Id and the Number of a Value that is a number.
using Term = std::pair<unsigned, int64_t>;

/// What all paths know of the unknown integers.
struct Unknowns {
  struct Definition {
    Range Within;
    /// The operation whose result it is, if any.
    std::optional<clang::BinaryOperatorKind> Op = std::nullopt;
    Term L = {}, R = {};
    bool IsUnsigned = false;
  };

  Unknowns() : Definitions(1) {}

  /// By their Ids. None has the Id 0.
  std::vector<Definition> Definitions;
  std::map<std::tuple<clang::BinaryOperatorKind, Term, Term, bool>, Value>
      Results;
};

/// What one path knows of them, from the tests that it has passed.
class Numbers {
public:
  explicit Numbers(Unknowns &All) : All(&All) {}

  Value make(const Range &Within = {});
  /// The same operation on the same numbers always has the same result.
  Value apply(clang::BinaryOperatorKind Op, const Value &L, const Value &R,
              bool IsUnsigned);
  Range rangeOf(const Value &V) const;
  /// Whether the outcome of \p Test would be known if it were made again.
  bool isRepeatable(const Value &Test) const {
    return Test.isNumber() && All->Definitions[Test.Id].Op;
  }
  /// Notes how \p Test turned out. Returns false if it cannot have.
  bool assume(const Value &Test, bool Holds);
  void join(const Numbers &Other);

private:
  Range rangeOf(Term T, unsigned Depth) const;
  bool narrow(Term T, const Range &To);

  Unknowns *All;
  using Ranges = llvm::DenseMap<unsigned, Range>;
  Ranges Narrowed;
};

/// Bytes of a block, where they are known.
struct Extent {
  std::optional<int64_t> Offset, Size;
};

/// What one path knows of a block.
struct Contents : llvm::RefCountedBase<Contents> {
  struct Cell {
    int64_t Size;
    Value Holds;
  };

  explicit Contents(Region Where, bool IsZero = false)
      : Where(Where), IsZero(IsZero) {}

  Region Where;
  /// Whether the bytes outside all cells are zero, and not unknown.
  bool IsZero;
  /// By their offsets.
  std::map<int64_t, Cell> Cells;
};

/// What all paths know of a block.
struct Block {
  Region Where;
  /// The code that made it, and the variable if it is one.
  const Node *Origin = nullptr;
  const clang::VarDecl *Var = nullptr;
  Value Size = {};
  /// The number of the last Doubt before it was made.
  unsigned Born = 0;
  /// Whether a pointer to it has gone where it is not followed.
  bool IsLost = false;
  /// Whether it is a variable whose scope has ended.
  bool IsOver = false;
  /// For a global: its first contents, and whether they never change.
  llvm::IntrusiveRefCntPtr<Contents> Initial = nullptr;
  bool IsConstant = false;
  /// For a device variable, its device; for a stream, whether the default
  /// stream waits for it.
  int64_t Device = 0;
  bool IsBlocking = false;
  /// The device variable that it is a copy of, if that had no value.
  const clang::VarDecl *Lacks = nullptr;
  /// When the host last wrote it, and when the device last may have.
  unsigned HostWrote = 0, DeviceWrote = 0;
  /// The time that a copy to device memory is given, before that of any kernel.
  static constexpr unsigned Copied = 1;

  /// For a global: whether other files cannot name it.
  bool isInternal() const { return Var && !Var->isExternallyVisible(); }
};

/// The memory on one path. Copies share the contents that neither changes.
class Memory {
public:
  Memory(std::deque<Block> &Blocks, std::vector<BlockId> &Globals,
         Unknowns &All)
      : Blocks(&Blocks), Globals(&Globals), Integers(All) {}

  Numbers &numbers() { return Integers; }
  BlockId add(Block New, bool IsZero = false);
  /// Makes the present contents of \p Id those that it has until it is written.
  void makeInitial(BlockId Id);
  void remove(BlockId Id) { Known.erase(Id); }
  /// Whether no further value is kept of the block \p Id.
  bool isFull(BlockId Id) const;
  size_t size() const { return Known.size(); }
  Region regionOf(BlockId Id) const;
  void setRegion(BlockId Id, Region Where) { writable(Id).Where = Where; }

  Value load(const Value &Address, int64_t Size) const;
  /// \p IsNumber says that the store cannot change a pointer.
  void store(const Value &Address, std::optional<int64_t> Size,
             const Value &New, bool IsNumber = false);
  void fillWithZeros(BlockId Id) {
    Known[Id] = llvm::makeIntrusiveRefCnt<Contents>(regionOf(Id), true);
  }
  /// \p Via, if given, is noted in each address that is copied.
  void copy(const Value &To, const Value &From, std::optional<int64_t> Size,
            const Step *Via = nullptr);
  /// The cells in \p Size bytes from \p Address, by their distance from it.
  std::map<int64_t, Contents::Cell> cellsIn(const Value &Address,
                                            int64_t Size) const;

  /// Notes that \p V, and all that it leads to, may be used unseen.
  void lose(const Value &V);
  /// Makes the contents of the blocks that \p Matches unknown.
  void forget(llvm::function_ref<bool(BlockId)> Matches);
  /// The same for all that an unknown pointer may lead to, and for all globals.
  void forgetLost(bool KeepsPointers = false);
  /// \p OnlyExternal spares those that other files cannot name.
  void forgetGlobals(bool OnlyExternal = false);
  /// Keeps what holds in \p Other too. Returns whether anything was given up.
  /// \p Widens gives up the range of a number that differs, so that a loop
  /// settles.
  bool join(const Memory &Other, bool Widens);
  /// A value that stands for both. With \p Other, the memory that \p B is from,
  /// it keeps their range.
  Value join(const Value &A, const Value &B, const Memory *Other = nullptr);

private:
  const Contents *find(BlockId Id) const;
  Contents &writable(BlockId Id);
  void clear(Contents &In, Extent Bytes, bool KeepsPointers);
  bool join(BlockId Id, const Contents &Theirs, const Memory *Ranges);

  std::deque<Block> *Blocks;
  std::vector<BlockId> *Globals;
  llvm::DenseMap<BlockId, llvm::IntrusiveRefCntPtr<Contents>> Known;
  Numbers Integers;
  /// Which of the globals that are not in Known have their initial contents.
  enum { NoGlobals, InternalGlobals, AllGlobals } Untouched = AllGlobals;
};

} // namespace cusym::simulation

#endif
