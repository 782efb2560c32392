// The places where a program must not call the CUDA runtime.
#ifndef CUSYM_REWRITE_HAZARDS_H
#define CUSYM_REWRITE_HAZARDS_H

#include "cusym/CodeIndex.h"
#include "llvm/ADT/MapVector.h"

namespace cusym {

class Hazards {
public:
  explicit Hazards(const CodeIndex &Index);

  /// Why a blocking call to the runtime cannot be put at \p N, and what to do
  /// instead; empty if it can.
  llvm::StringRef at(const Node &N) const;

private:
  struct CaptureEvent {
    const Node *At;
    bool Begins;
  };

  void findCaptures();
  void findCallbacks();
  void findLateDestructors();
  bool isCapturing(const Node &N) const;

  const CodeIndex &Index;
  llvm::DenseMap<const Body *, std::vector<CaptureEvent>> Captures;
  llvm::MapVector<const Body *, llvm::StringRef> Forbidden;
};

} // namespace cusym

#endif
