// The places where a program must not call the CUDA runtime.
#ifndef CUSYM_REWRITE_HAZARDS_H
#define CUSYM_REWRITE_HAZARDS_H

#include "cusym/facts/DeviceState.h"
#include "llvm/ADT/MapVector.h"

namespace cusym {

class Hazards {
public:
  Hazards(const CodeIndex &Index, const DeviceState &Device);

  /// Why a blocking call to the runtime cannot be put at \p N, and what to do
  /// instead; empty if it can.
  llvm::StringRef at(const Node &N) const;

private:
  void findCallbacks();
  void findLateDestructors();

  const CodeIndex &Index;
  const DeviceState &Device;
  llvm::MapVector<const Body *, llvm::StringRef> Forbidden;
};

} // namespace cusym

#endif
