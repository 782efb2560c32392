// Follows an object, and pointers and references to it, to where they end up.
#ifndef CUSYM_FACTS_FLOW_H
#define CUSYM_FACTS_FLOW_H

#include "cusym/ast/Node.h"

namespace cusym {
class CodeIndex;
class Facts;
struct ExternalSink;
struct Wrapper;

/// One end of a flow.
struct Sink {
  enum KindTy {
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
    /// It is followed from here, but may have more ends of the same kinds.
    Untracked,
  };
  /// Where a copy expects this side to be.
  enum class Placement { Host, Device, Either };

  KindTy Kind;
  /// The expression that is read, written or passed.
  const Node *At;
  Placement Expected = Placement::Either;
  /// Whether other values also get here and a run-time test may keep this one
  /// away.
  bool Doubtful = false;
  /// Set if the end is in another file. At is then where the value leaves this.
  const ExternalSink *Far = nullptr;
  /// Whether the doubt is about which of several held values gets here.
  bool IsMixed = false;

  /// The function of the runtime that gets the value, or null.
  const RuntimeFunction *api() const;
  bool isHostAccess() const {
    return Kind == Read || Kind == Write || Kind == Update ||
           Kind == LibraryRead || Kind == LibraryWrite;
  }
  bool isLoad() const {
    return Kind == Read ||
           (Kind == LibraryRead && !Far && At->expr()->isGLValue() &&
            !isPointerLike(At->type()));
  }
  bool isStore() const { return Kind == Write || Kind == Update; }
  /// Whether the right values in host memory may be all that is needed here.
  bool mayReadOnHost() const {
    return needsStorage() && !needsDeviceMemory() && !writes();
  }
  bool isCopy() const { return Kind == CopySource || Kind == CopyDestination; }
  bool isUnknown() const { return Kind >= UnknownHandle; }
  bool writes() const {
    return Kind == Write || Kind == Update || Kind == LibraryWrite ||
           Kind == CopyDestination;
  }
  /// Whether the runtime copies to the object or fills it.
  bool uploads() const;
  /// Whether nothing but device memory will do here.
  bool needsDeviceMemory() const {
    return Kind == Device || Kind == Freed ||
           (isCopy() && Expected == Placement::Device);
  }
  /// Whether the object itself matters here, and not only its address.
  bool needsStorage() const {
    return isHostAccess() || isCopy() || needsDeviceMemory() ||
           Kind == AnyMemory;
  }
};

/// The end that a pointer with the role \p Plays comes to.
Sink::KindTy sinkOf(Role Plays);
/// The end of a value of \p Type that goes to code that cannot be seen.
Sink::KindTy unknownUse(clang::QualType Type);

/// Where a copy of \p Kind expects its \p Side to be.
Sink::Placement placementOf(Role Side, std::optional<CopyKind> Kind);

/// What a library's function does with an object that it is given.
struct LibraryEffect {
  std::optional<Sink::KindTy> Ends;
  /// Whether the result may point or refer to the same object.
  bool Returns = false;
  /// Whether the function may store the address where it cannot be followed.
  bool Stores = false;
};

/// That of \p C on \p Argument or, \p ByPointer, on what it points to.
LibraryEffect libraryEffect(const Call &C, const Node &Argument,
                            bool ByPointer);

/// Whether a format of printf in \p C has a "%s" for the unnamed \p Argument.
bool isPrintedAsText(const Call &C, const Node &Argument);

/// Whether the last parameter of the user's \p Function is a format of printf.
bool printsLikePrintf(const clang::FunctionDecl &Function,
                      const CodeIndex &Index);

struct Flow {
  llvm::SmallVector<Sink, 1> Sinks;
  /// The smallest node that holds every step taken in the body of the start.
  const Node *Extent = nullptr;
  /// The last such step in the text.
  const Node *LastStep = nullptr;
  /// The last position in that body's ControlFlow of a step, or of a call that
  /// one is an argument of.
  unsigned LastPosition = 0;
  /// Whether the address may outlive Extent.
  bool Escapes = false;
  /// Whether the address is put in a variable with static storage.
  bool Kept = false;
  /// The arguments that are the symbols of other files' wrappers.
  llvm::SmallVector<std::pair<const Node *, const Wrapper *>, 0> Wrappers;

  bool has(Sink::KindTy Kind) const {
    return llvm::any_of(Sinks,
                        [&](const Sink &End) { return End.Kind == Kind; });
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

Flow follow(const Node &From, Start How, const Facts &F);

} // namespace cusym

#endif
