// The places where a program must not call the CUDA runtime.
#ifndef CUSYM_REWRITE_HAZARDS_H
#define CUSYM_REWRITE_HAZARDS_H

#include "cusym/facts/DeviceState.h"
#include "llvm/ADT/MapVector.h"

namespace cusym {

class Hazards {
public:
  Hazards(const Facts &Known, const DeviceState &Device);

  /// Why a blocking call to the runtime cannot be put at \p N, and what to do
  /// instead; empty if it can.
  llvm::StringRef at(const Node &N) const;

  /// The same for \p Function, which another file defines, as far as this file
  /// runs it during a capture or in a callback.
  llvm::StringRef forCallee(const clang::FunctionDecl &Function) const;

  /// What must hold for \p B to be none of those places, if that cannot be
  /// seen.
  llvm::StringRef assumptionIn(const Body &B) const;

private:
  void findCallbacks();
  void findLateDestructors();
  void findIndirectCallees();
  bool mayBeCallback(const clang::FunctionDecl *Function) const;
  llvm::StringRef fromOtherFiles(const Body &B) const;

  const CodeIndex &Index;
  OtherFiles &Others;
  const DeviceState &Device;
  bool HasCallbacks = false;
  mutable llvm::DenseMap<const Body *, llvm::StringRef> FromAfar, Assumed;
  llvm::MapVector<const Body *, llvm::StringRef> Forbidden, Unsure;
};

} // namespace cusym

#endif
