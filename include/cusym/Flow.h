// Follows an object, and pointers and references to it, to where they end up.
#ifndef CUSYM_FLOW_H
#define CUSYM_FLOW_H

#include "cusym/CodeIndex.h"
#include "llvm/ADT/StringMap.h"
#include "llvm/ADT/StringSet.h"

namespace cusym {

/// What a project says about functions whose bodies cannot be seen.
struct ProjectFunctions {
  /// Qualified names, each with the position of its symbol parameter.
  llvm::StringMap<unsigned> SymbolWrappers;
  llvm::StringSet<> DevicePointerFunctions;

  /// The symbol parameter of \p Function, or -1.
  int symbolParameter(const clang::FunctionDecl &Function) const;
  bool takesDevicePointers(const clang::FunctionDecl &Function) const;
};

/// One end of a flow.
struct Fate {
  enum Kind {
    /// Host code loads the object.
    Read,
    /// Host code overwrites it.
    Write,
    /// Host code loads and stores it.
    Update,
    /// A library function reads it on the host.
    LibraryRead,
    /// A library function may write it on the host.
    LibraryWrite,
    /// It is one side of a copy by the runtime; see Placement.
    CopySource,
    CopyDestination,
    /// A kernel or a GPU library takes it for device memory.
    Device,
    /// A GPU library takes it for host or for device memory.
    AnyMemory,
    Freed,
    /// It is the symbol of a symbol function.
    Symbol,
    /// A variable that holds its address is given as the symbol.
    SymbolHolder,
    /// Its address is compared, subtracted or made an integer.
    Compared,
    /// It goes to code that cannot be seen, as `const void *`.
    UnknownHandle,
    Unknown,
  };
  /// Where a copy expects this side to be.
  enum class Placement { Host, Device, Either };

  Kind Is;
  /// The expression that is read, written or passed.
  const Node *At;
  Placement Expected = Placement::Either;
  /// Whether other values also get here and a run-time test may keep this one
  /// away.
  bool Doubtful = false;

  bool isHostAccess() const { return Is <= LibraryWrite; }
  bool isCopy() const { return Is == CopySource || Is == CopyDestination; }
  bool isUnknown() const { return Is == UnknownHandle || Is == Unknown; }
  bool writes() const {
    return Is == Write || Is == Update || Is == LibraryWrite ||
           Is == CopyDestination;
  }
};

struct Flow {
  llvm::SmallVector<Fate, 1> Fates;
  /// The smallest node that holds every step taken in the body of the start.
  const Node *Extent = nullptr;
  /// The last such step.
  const Node *LastStep = nullptr;
  /// Whether the address may outlive Extent.
  bool Escapes = false;
  /// Whether the address is put in a variable with static storage.
  bool Kept = false;

  bool has(Fate::Kind Kind) const {
    return llvm::any_of(Fates, [&](const Fate &F) { return F.Is == Kind; });
  }
};

enum class Start {
  /// The node is the object.
  Object,
  /// The node points to the object.
  Pointer,
  /// The node points to where a pointer to the object is stored.
  ResultSlot,
};

Flow follow(const Node &From, Start How, const CodeIndex &Index,
            const ProjectFunctions &Project);

} // namespace cusym

#endif
