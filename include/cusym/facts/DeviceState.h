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

  /// Whether the device may be changed or reset between a write of \p Var, by
  /// the host or a kernel, and a use of that value.
  bool mayLose(const clang::VarDecl &Var) const;

  /// Whether \p N is in `main`, where nothing has yet had to do with a variable
  /// on the device.
  bool isAtStart(const Node &N) const {
    return N.In->isMain() && N.First <= EndOfStart;
  }

private:
  using NodeSet = llvm::DenseSet<const Node *>;

  void findCaptures();
  void findEndOfStart(const EffectAnalysis &Code);
  /// The steps that can run after one of \p Starts, up to one of \p Stops or a
  /// call that leads to one.
  NodeSet following(const NodeSet &Starts, NodeSet Stops) const;

  const Facts &F;
  NodeSet Capturing, Switches, Launches;
  /// The calls to the runtime after which variables have other values.
  NodeSet Changes;
  /// What can run after a launch and then such a call, before the next launch.
  NodeSet AfterChange;
  BodySet Captured, Switching;
  /// The sorted positions of each body's Switches.
  llvm::DenseMap<const Body *, std::vector<unsigned>> SwitchPositions;
  /// The pre-order number of the first node in `main` that is past its start.
  unsigned EndOfStart = 0;
};

} // namespace cusym

#endif
