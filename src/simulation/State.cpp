#include "cusym/simulation/State.h"

namespace cusym::simulation {

bool Settings::mayBeSetOn(int64_t Device) const {
  return IsAnywhere || llvm::any_of(Devices, [&](int64_t Each) {
           return Each == Device || Each < 0 || Device < 0;
         });
}

bool Settings::join(const Settings &Other) {
  const auto Old = std::tuple(IsAnywhere, Devices.size(), Upload);
  IsAnywhere |= Other.IsAnywhere;
  llvm::erase_if(SureDevices, [&](int64_t Each) {
    return !llvm::is_contained(Other.SureDevices, Each);
  });
  for (const int64_t Each : Other.Devices)
    if (!mayBeSetOn(Each) || (Each >= 0 && !llvm::is_contained(Devices, Each)))
      Devices.push_back(Each);
    else if (!llvm::is_contained(Devices, Each))
      IsAnywhere = true;
  if (!Upload || !Other.Upload || Upload->At != Other.Upload->At ||
      UploadedOn != Other.UploadedOn || Reset != Other.Reset)
    Upload = nullptr;
  Reset = Reset ? Reset : Other.Reset;
  return Old != std::tuple(IsAnywhere, Devices.size(), Upload);
}

const MemoryAccess *Order::add(const MemoryAccess &Use, BlockId In) {
  constexpr size_t MostOpen = 64;
  const MemoryAccess *Dropped =
      Open.size() == MostOpen ? Open.front().Use : nullptr;
  if (Dropped)
    Open.erase(Open.begin());
  Open.push_back({&Use, {In}});
  return Dropped;
}

void Order::chain(BlockId Later, llvm::function_ref<bool(BlockId)> IsEarlier) {
  for (Entry &Each : Open)
    if (!Each.precedes(Later) && llvm::any_of(Each.Followers, IsEarlier))
      Each.Followers.push_back(Later);
}

void Order::chain(BlockId Later, BlockId Earlier) {
  chain(Later, [&](BlockId Id) { return Id == Earlier; });
}

void Order::detach(BlockId Id) {
  for (Entry &Each : Open)
    Each.Followers.erase(
        std::remove(Each.Followers.begin() + 1, Each.Followers.end(), Id),
        Each.Followers.end());
}

void Order::finish(BlockId Id) {
  llvm::erase_if(Open, [&](const Entry &Each) { return Each.precedes(Id); });
}

bool Order::join(const Order &Other) {
  bool Changed = false;
  llvm::erase_if(Open, [&](Entry &Mine) {
    const auto Theirs = llvm::find_if(
        Other.Open, [&](const Entry &Each) { return Each.Use == Mine.Use; });
    if (Theirs == Other.Open.end())
      return Changed = true;
    for (const BlockId Id : Theirs->Followers)
      if (!Mine.precedes(Id))
        Mine.Followers.push_back(Id);
    return false;
  });
  return Changed;
}

bool State::join(const State &Other, bool Widens) {
  if (!Other.IsReached)
    return false;
  if (!IsReached) {
    *this = Other;
    return true;
  }
  bool Changed = Mem.join(Other.Mem, Widens);
  const Value Old = std::exchange(Device, Mem.join(Device, Other.Device));
  Changed |= Old.key() != Device.key();
  if (!Choice || !Device.isSame(Other.Device))
    Choice = Device.isSame(Other.Device) ? Other.Choice : nullptr;
  for (auto &[Var, Own] : Variables)
    Changed |= Own.join(Other.Variables.at(Var));
  Changed |= Streams.join(Other.Streams);
  Changed |= Threads.join(Other.Threads);
  if (Captures != Other.Captures) {
    // Some stream may be captured.
    Changed |= Captures.size() != 1 || !Captures.count(0);
    Captures = {{0, {0, nullptr}}};
  }
  HasRunUnseenCode |= Other.HasRunUnseenCode;
  MayHoldStream |= Other.MayHoldStream;
  Path.Doubt = std::max(Path.Doubt, Other.Path.Doubt);
  Path.MayBeEmpty |= Other.Path.MayBeEmpty;
  Path.HasUnrecordedTest |= Other.Path.HasUnrecordedTest;
  Locks = std::max(Locks, Other.Locks);
  Lock = std::max(Lock, Other.Lock);
  return Changed;
}

} // namespace cusym::simulation
