// The kinds of memory.
#ifndef CUSYM_RUNTIME_REGION_H
#define CUSYM_RUNTIME_REGION_H

#include <cstdint>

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

/// Whether a function that frees \p Frees fails, or crashes, on \p Where.
inline bool cannotFree(Region Frees, Region Where) {
  auto IsOfRuntime = [](Region Each) {
    return Each >= Region::Pinned && Each <= Region::Device;
  };
  if (Where == Frees || (Frees == Region::Device && Where == Region::Managed))
    return false;
  return IsOfRuntime(Where) || (IsOfRuntime(Frees) && isPageable(Where));
}

} // namespace cusym

#endif
