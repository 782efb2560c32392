// The memory that the other side of a copy points into.
#ifndef CUSYM_FACTS_HOSTBUFFER_H
#define CUSYM_FACTS_HOSTBUFFER_H

#include "cusym/facts/Facts.h"

namespace cusym {

struct HostBuffer {
  /// The variable itself, or the local pointer or vector that owns the block.
  const clang::VarDecl *Var;
  /// The bytes from the pointer to the end, if they are known.
  std::optional<int64_t> Room;
};

/// The variable, or the block from `new`, malloc or a std::vector, that
/// \p Pointer surely points into. The caller judges a variable's memory space.
std::optional<HostBuffer> bufferAt(const Node &Pointer, const Facts &F);

/// Whether all that ever sets the pointer \p Var is an allocation by the
/// runtime.
bool isAllocated(const clang::VarDecl &Var, const Facts &F);

/// Whether the runtime may be asked to pin the memory of \p Buffer.
bool mayBePinned(const HostBuffer &Buffer, const Facts &F);

/// Whether \p Pointer is the value of a local that no path has given one.
bool isUnsetPointer(const Node &Pointer, const Facts &F);

} // namespace cusym

#endif
