// The memory that the other side of a copy points into.
#ifndef CUSYM_HOSTBUFFER_H
#define CUSYM_HOSTBUFFER_H

#include "cusym/CodeIndex.h"

namespace cusym {

struct HostBuffer {
  /// The variable itself, or the local pointer or vector that owns the block.
  const clang::VarDecl *Var;
  /// The bytes from the pointer to the end, if they are known.
  std::optional<int64_t> Room;
};

/// The variable, or the block from `new`, malloc or a std::vector, that
/// \p Pointer surely points into. The caller judges a variable's memory space.
std::optional<HostBuffer> bufferAt(const Node &Pointer, const CodeIndex &Index);

/// Whether \p Pointer is the value of a local that never gets one.
bool isUnsetPointer(const Node &Pointer, const CodeIndex &Index);

} // namespace cusym

#endif
