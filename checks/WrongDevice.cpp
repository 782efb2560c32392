// cuda-symbol-wrong-device: a value or an address is for one device, and a
// kernel runs on another, or after a reset.
#include "checks/Paths.h"

using namespace clang;

namespace cusym {
namespace {

class WrongDevice : public PathCheck {
public:
  using PathCheck::PathCheck;

private:
  /// A variable on one device.
  using Instance = std::pair<const VarDecl *, int64_t>;

  /// What one step makes for one device, and another uses on a second.
  struct Mismatch {
    const VarDecl *Var;
    Step Made, Used;
    int64_t MadeOn, UsedOn;
    /// The choice of the second device, or the reset.
    const Node *Cause;
  };
  struct LostUpload : Mismatch {
    const Body *Entry;
    bool FollowsUnseenCode, IsOnlyAdded = true;
  };

  void onLaunch(const VarDecl &Var, int64_t Device) override {
    UsedByName.insert({&Var, Device});
  }
  void onLookUp(BlockId Symbol, const Node &At) override {
    LookUps.try_emplace({S.block(Symbol).Var, S.block(Symbol).Device},
                        S.stepAt(At));
  }
  void onKernelAccess(const Access &Event) override {
    if (const BlockId Id = Event.Address.block();
        S.block(Id).Where == Region::Symbol && !S.state().Path.Doubt)
      useAddress(S.block(Id), kernelStep(&Event.At));
  }
  void onEnqueue(const MemoryAccess &Use) override {
    if (Use.isCopy() &&
        !Call::at(*Use.Did.At).value_or(Call()).arg(Role::Symbol) &&
        S.block(Use.Source.block()).Where != Region::Symbol)
      useAddress(S.block(Use.Block), Use.Did);
  }
  void onUnsetUse(const Value &V, Need How) override;
  void onEnd() override;
  void useAddress(const Block &Symbol, const Step &Did);
  void report(const Mismatch &What, const std::string &Text, bool IsReset);

  /// For each variable, the first of each kind: true is for a reset.
  llvm::MapVector<std::pair<const VarDecl *, int>, LostUpload> Uploads;
  /// By the look-up and the use.
  llvm::MapVector<std::tuple<const VarDecl *, const Node *, const Node *>,
                  Mismatch>
      Addresses;
  llvm::DenseMap<Instance, Step> LookUps;
  /// Those that a launched kernel names, and those that a copy through another
  /// device's address was meant for.
  llvm::DenseSet<Instance> UsedByName, MeantToBeSet;
  /// The copies that used a looked-up address on its own device.
  llvm::DenseSet<std::pair<const Node *, Instance>> UsedAtHome;
};

} // namespace

static std::string deviceName(int64_t Number) {
  return Number < 0 ? "another device" : "device " + std::to_string(Number);
}

void WrongDevice::onUnsetUse(const Value &V, Need How) {
  const VarDecl &Var = *V.Lacks;
  const simulation::Settings &Own = S.state().Variables.at(&Var);
  const int64_t Device = S.currentDevice();
  // What kernels write may be a counter, or a flag that starts clear.
  if (!Own.Upload || MeantToBeSet.contains({&Var, Device}) ||
      (How != Need::AsPointer && !S.usersOf(Var).DeviceWriters.empty()))
    return;
  const bool IsReset = Own.Reset && Own.UploadedOn == Device;
  const LostUpload New{{&Var, *Own.Upload, kernelStep(V.From), Own.UploadedOn,
                        Device, IsReset ? Own.Reset : S.state().Choice},
                       &S.entry(),
                       S.state().HasRunUnseenCode};
  LostUpload &First = Uploads.insert({{&Var, IsReset}, New}).first->second;
  if (First.Used.At == New.Used.At)
    First.IsOnlyAdded &= How == Need::AsTerm && Var.getType()->isScalarType();
}

/// Notes a looked-up address that serves one device after another.
void WrongDevice::useAddress(const Block &Symbol, const Step &Did) {
  const Instance Home(Symbol.Var, Symbol.Device);
  const auto LookUp = LookUps.find(Home);
  const int64_t Device = S.currentDevice();
  if (LookUp == LookUps.end() || Symbol.Device < 0 || Device < 0)
    return;
  if (Symbol.Device == Device) {
    UsedAtHome.insert({Did.At, Home});
    return;
  }
  // The host may use any device's memory, and a kernel that of its peers.
  if (Did.Inside
          ? S.uses(Operation::EnablePeerAccess) || S.state().HasRunUnseenCode
          : !UsedAtHome.contains({Did.At, Home}))
    return;
  Addresses.insert({{Symbol.Var, LookUp->second.At, Did.At},
                    {Symbol.Var, LookUp->second, Did, Symbol.Device, Device,
                     S.state().Choice}});
  if (!Did.Inside)
    MeantToBeSet.insert({Symbol.Var, Device});
}

void WrongDevice::report(const Mismatch &What, const std::string &Text,
                         bool IsReset) {
  if (isMeantToFail(*What.Used.At, F))
    return;
  Report &Made = noteCalls(reportAt(*What.Made.At, What.Var, Text), What.Made);
  if (What.Cause)
    Made.note(*What.Cause, IsReset ? "the device is reset here"
                                   : "the other device is chosen here");
  noteStep(Made, What.Used,
           What.Used.Inside ? "the kernel is launched here"
                            : "the address is used here");
  if (What.Used.Inside)
    Made.note(*What.Used.Inside, "it uses the variable here");
}

void WrongDevice::onEnd() {
  for (const auto &[Key, What] : Uploads) {
    const bool IsReset = Key.second;
    // A term that only a further device is given may be that device's offset.
    if ((What.IsOnlyAdded && !IsReset && What.MadeOn > 0) ||
        (What.FollowsUnseenCode &&
         !isSetOnlyHere(*What.Var, What.Used, *What.Entry)))
      continue;
    report(What,
           "upload to " + described(*What.Var, F) +
               (IsReset
                    ? " is undone by a reset of the device before " +
                          nameOf(What.Used) + " reads it"
                    : " is for " + deviceName(What.MadeOn) + ", but " +
                          nameOf(What.Used) + " reads it on " +
                          deviceName(What.UsedOn) + ", where it is not set"),
           IsReset);
  }
  // A copy is wrong only if kernels use the variable of the second device, and
  // the host has no address for that.
  for (const Mismatch &What : llvm::make_second_range(Addresses))
    if (const Instance Meant(What.Var, What.UsedOn);
        What.Used.Inside ||
        (UsedByName.contains(Meant) && !LookUps.contains(Meant)))
      report(What,
             "address of " + described(*What.Var, F) + " is looked up for " +
                 deviceName(What.MadeOn) + ", but " + nameOf(What.Used) +
                 " uses it on " + deviceName(What.UsedOn) +
                 ", which has a variable of its own",
             /*IsReset=*/false);
}

void checkWrongDevice(Simulation &S, Reporter &R) {
  S.subscribe(std::make_unique<WrongDevice>(S, R));
}

} // namespace cusym
