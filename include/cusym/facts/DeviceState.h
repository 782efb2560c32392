// What has happened to the device and its streams by the time a node runs.
#ifndef CUSYM_FACTS_DEVICESTATE_H
#define CUSYM_FACTS_DEVICESTATE_H

#include "cusym/facts/Effects.h"

namespace cusym {

class DeviceState {
public:
  DeviceState(const Facts &F, const EffectAnalysis &Code);

  /// Whether a capture that the body of \p N begins may be open at \p N.
  bool isCapturing(const Node &N) const;
  /// The bodies that may run from start to end during a capture.
  const BodySet &captured() const { return Captured; }

  bool everSwitches() const { return !Switches.empty(); }
  /// Whether \p B may change or reset the device.
  bool switchesIn(const Body &B) const { return Switching.contains(&B); }
  /// Whether the current device may change between the start of \p Address and
  /// its last step.
  bool switchesDuring(const Node &Start, const Flow &Address) const;

  enum class Loss {
    None,
    /// A reset has given the variable its first value again.
    Reset,
    /// The variable got its value on another device than the current one.
    OtherDevice,
  };
  /// Why the device may lack the value that the shadow has at \p U.
  Loss lossAt(const Use &U) const;

private:
  void findCaptures();
  void findLosses(const Body &B);
  /// The calls that do \p What, or lead to it, among those that \p Counts.
  llvm::DenseSet<const Node *>
  callsThat(Operation What,
            llvm::function_ref<bool(const Node &)> Counts) const;

  const Facts &F;
  const EffectAnalysis &Code;
  llvm::DenseSet<const Node *> Capturing, Switches, Resets;
  llvm::DenseSet<const clang::Decl *> SetByHost;
  BodySet Captured, Switching;
  /// The sorted positions of each body's Switches.
  llvm::DenseMap<const Body *, std::vector<unsigned>> SwitchPositions;
  llvm::DenseMap<const Node *, Loss> Losses;
};

} // namespace cusym

#endif
