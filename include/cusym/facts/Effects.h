// What evaluating a piece of code may read and change, to tell whether two
// pieces can trade places.
#ifndef CUSYM_FACTS_EFFECTS_H
#define CUSYM_FACTS_EFFECTS_H

#include "cusym/facts/Facts.h"
#include "llvm/ADT/SmallPtrSet.h"

namespace cusym {

struct Effects {
  /// Variables by name, on the host or on the device.
  llvm::SmallPtrSet<const clang::VarDecl *, 4> Reads, Writes;
  /// Host memory that is reached by other means than a private name.
  bool ReadsMemory = false, WritesMemory = false;
  /// May launch a kernel, copy, or use any device variable.
  bool Device = false;
  /// Depends on which device is current, but on no variable's value.
  bool AsksDevice = false;

  bool changesAnything() const {
    return Device || WritesMemory || !Writes.empty();
  }
  bool commutesWith(const Effects &Other) const;
  Effects &operator|=(const Effects &Other);
};

class EffectAnalysis {
public:
  explicit EffectAnalysis(const Facts &F);

  /// The effects of \p N once the host's accesses reach the device.
  Effects of(const Node &N) const;
  /// Whether evaluating \p N may do to the device more than access the device
  /// variables that it names.
  bool reachesDevice(const Node &N) const;
  /// The same, but for what can change a variable that no kernel writes: so
  /// not a launch, a wait or a plain copy.
  bool mayUpload(const Node &N) const;
  /// Whether \p N is a throw, or a call that is seen to lead to one.
  bool mayThrow(const Node &N) const { return ThrowingCalls.contains(&N); }

private:
  void addVariable(const Node &Ref, Effects &E) const;
  bool isPrivate(const clang::VarDecl &Var) const;
  void addNode(const Node &N, Effects &E) const;

  const Facts &F;
  llvm::DenseSet<const Node *> DeviceCalls, UploadingCalls, ThrowingCalls;
  mutable llvm::DenseMap<const clang::VarDecl *, bool> Private;
  /// The effects of the statements that have been asked for.
  mutable llvm::DenseMap<const Node *, Effects> Statements;
};

} // namespace cusym

#endif
