// cuda-memory-host-pointer: a kernel follows a pointer to pageable host memory.
#include "checks/Paths.h"

namespace cusym {
namespace {

class MemoryHostPointer : public HostAddressCheck {
public:
  using HostAddressCheck::HostAddressCheck;

private:
  void onHostAddress(const Value &Address, const Node &At) override;

  llvm::DenseSet<const Node *> Seen;
};

} // namespace

void MemoryHostPointer::onHostAddress(const Value &Address, const Node &At) {
  const Simulation::KernelLaunch &Launch = S.runningLaunch();
  const Block &Memory = S.block(Address.block());
  if ((Address.Via && Address.Via->Target) || Launch.Doubt > Memory.Born)
    return;
  const auto *Passed = llvm::find_if(Launch.Passed, [&](const auto &Each) {
    return Each.first && Each.second == Address.block() && !Address.Via;
  });
  const Node &Marked =
      Passed == Launch.Passed.end() ? *Launch.Did.At : *Passed->first;
  if (!Seen.insert(&Marked).second || isMeantToFail(*Launch.Did.At, F) ||
      mayBeShared(Address))
    return;
  const std::string Fault =
      Address.block()
          ? (" follows a pointer to " + nameOf(Memory.Where) + UnlessShared)
                .str()
          : " calls a function through an address that the host took; the "
            "kernel crashes";
  Report &Made = reportAt(Marked, nullptr, nameOf(Launch.Did) + Fault);
  noteOrigin(noteCalls(Made, Launch.Did),
             Address.block() ? Memory.Origin : Address.From, Memory.Var);
  if (Address.Via)
    noteStep(Made, *Address.Via, "the pointer is copied to the device here");
  Made.note(At, "the kernel uses it here");
}

void checkMemoryHostPointer(Simulation &S, Reporter &R) {
  S.subscribe(std::make_unique<MemoryHostPointer>(S, R));
}

} // namespace cusym
