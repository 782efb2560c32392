// Which library a declaration belongs to, and what its functions and classes
// do. A library is known by its headers, wherever the include path finds them.
// Its bodies are never read, so results do not depend on whether they were
// parsed. Of a function that no table lists, nothing is known.
#ifndef CUSYM_RUNTIME_LIBRARIES_H
#define CUSYM_RUNTIME_LIBRARIES_H

#include "cusym/runtime/RuntimeApi.h"

namespace clang {
class Decl;
class NamedDecl;
class VarDecl;
} // namespace clang

namespace cusym {

enum class Library {
  Unlisted,
  /// C's library, and others that compute on the host and call nothing back.
  C,
  /// Threads, processes and timers.
  System,
  Standard,
  Mpi,
  /// CUDA's runtime and driver.
  Cuda,
  /// cuBLAS, cuFFT, NCCL and their kind.
  Gpu,
  Thrust,
  Cub,
};

Library libraryOf(const clang::Decl &D);

/// Whether \p D is somebody else's code: it is in a listed library, or in any
/// system header.
bool isLibrary(const clang::Decl &D);

/// Whether \p Path is named as the toolkit's headers with device variables are.
/// A project's own file may be too, so it proves nothing alone.
bool isToolkitHeader(llvm::StringRef Path);

/// Whether \p Spelling names a header of C's library or of the system's.
bool isPlatformHeader(llvm::StringRef Spelling);

/// Whether \p Var is the toolkit's own, as threadIdx and thrust::device are.
bool isToolkitVariable(const clang::VarDecl &Var);

/// What a function of a GPU library or MPI does with its pointer \p Parameter.
Role pointerRole(const clang::FunctionDecl &Function, unsigned Parameter);

/// Functions of GPU libraries that have the same parameters on the device.
struct DeviceParameters {
  llvm::StringLiteral Prefix, Roles;
  /// Separated by blanks. A '?' stands for any one letter but X, which marks an
  /// interface with other parameters.
  llvm::StringLiteral Names;
};
llvm::ArrayRef<DeviceParameters> deviceParameters();

/// What a function or class of C, the standard library or Thrust does. One
/// name may have several traits.
enum class Trait {
  // Algorithms. One that copies reads its first range and writes elsewhere.
  ReadsRange,
  CopiesRange,
  WritesRange,
  /// Calls the function that it is given, on the host.
  Invokes,
  /// Does so only the first time that it is given one flag.
  InvokesOnce,
  /// Calls `<`, `==` or `+` on the elements, unless it is given a function. The
  /// first is also said of a class.
  Orders,
  Equates,
  Sums,
  /// Returns its one argument as it is, as std::move does.
  Forwards,
  /// Returns a pointer or an iterator into its argument, without an access.
  Views,
  /// Returns a pointer to the first element of its object.
  Starts,
  /// Returns one element of its object.
  Selects,
  /// Needs only the size or the address of its argument.
  Measures,
  /// Reads its arguments, and may return one of them.
  Chooses,
  Exchanges,
  /// Makes a copy of a value that it is given by reference.
  TakesValue,
  /// Reads or writes text at a pointer, and returns a pointer into it.
  Converts,
  Ties,
  Discards,
  Appends,
  /// Looks for its argument in its object, and does not put it there.
  Finds,
  Emplaces,
  Resizes,
  DestroysElements,
  MayThrow,

  // C's functions.
  CopiesBytes,
  FillsBytes,
  /// Accesses what a `void *` points to.
  AccessesBytes,
  /// Goes on using its pointer after it returns.
  KeepsPointer,
  Prints,
  Scans,
  Allocates,
  Frees,
  RunsAtExit,
  /// Has its effect on CUDA only before the runtime's first call, as with fork.
  PrecedesRuntime,
  /// Gives or reads errno.
  ReadsErrno,
  /// Also said of a class.
  StartsThread,
  /// Also said of a class whose destructor does.
  JoinsThread,
  /// The first is also said of a class that holds a lock while it lives.
  Locks,
  Unlocks,
  /// Takes time or tells it, and so orders nothing.
  Idles,

  // CUDA's own.
  /// Gives a number's bits another type.
  Reinterprets,
  /// An atomic operation that raises its target if it is given a positive
  /// number.
  Raises,
  TakesSymbol,
  TakesDevicePointer,

  // Classes.
  Vector,
  FixedArray,
  Iterator,
  Allocator,
  /// Constructs and destroys its elements.
  OwnsElements,
  SmartPointer,
  /// Stands for memory that lies elsewhere, as a pointer does.
  Points,
  /// Has one value for each template argument.
  Tuple,
  /// Holds something to call.
  Callable,
  /// May own an object, or a deleter, of a class that its own type does not
  /// name.
  HidesType,
  /// Can be filled from a pair of pointers.
  TakesRange,
  /// Holds values of the types that are its template arguments.
  HoldsValues,
  String,
  /// A view of text, which nearly all that is done with it reads.
  Text,
  Stream,
  /// Only computes, and lets no other thread or unseen code take a turn.
  Computes,
};

bool hasTrait(const clang::NamedDecl *D, Trait T);
bool hasTrait(clang::QualType Class, Trait T);
/// Whether \p Type is a smart pointer, a view or an iterator over an array.
bool isPointerLike(clang::QualType Type);
bool isAlgorithm(const clang::NamedDecl *D);

/// Where Thrust runs an algorithm whose first argument has some type.
enum class Policy { None, Host, Device, Unknown };
Policy policyOf(clang::QualType Type);

} // namespace cusym

#endif
