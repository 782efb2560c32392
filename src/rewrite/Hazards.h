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

  /// What other files have to say against calls to the runtime in \p B.
  llvm::StringRef fromOtherFiles(const Body &B) const;

  /// Whether \p N runs in a callback or during a capture.
  bool isRestricted(const Node &N) const;

private:
  void findCallbacks();
  void findLateDestructors();
  bool mayBeCallback(const clang::FunctionDecl *Function) const;

  const CodeIndex &Index;
  OtherFiles &Others;
  const DeviceState &Device;
  bool HasCallbacks = false;
  mutable llvm::DenseMap<const Body *, llvm::StringRef> FromAfar;
  llvm::MapVector<const Body *, llvm::StringRef> Forbidden;
};

} // namespace cusym

#endif
