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

std::vector<Fault> findMemoryHostPointer(const LinkedProgram &Program,
                                         FileId File) {
  return faultsOfUses(
      Program, File,
      [&](const program::Routine &In,
          const summary::PointerUse &Use) -> std::optional<Fault> {
        if (!Use.Kernel || Program.asksForPageableAccess())
          return std::nullopt;
        const std::optional<program::Provenance> Memory =
            Program.pointers().leadsOnlyTo(In, Use.Pointer, Use.Under,
                                           summary::isPageableMemory);
        const program::Symbol &Kernel = Program.symbol(File, Use.Kernel);
        if (Memory && Kernel.Bodies.empty())
          Program.hasAllDefinitions(Kernel);
        if (!Memory ||
            (Use.Parameter >= 0 &&
             llvm::none_of(Kernel.Bodies, [&](const program::Routine *Each) {
               return llvm::is_contained(Each->Code->Follows, Use.Parameter);
             })))
          return std::nullopt;
        return Fault{Use.At.Node, (Use.Callee + " follows a pointer to " +
                                   nameOf(Memory->Is->Where) + UnlessShared)
                                      .str()}
            .noteOrigin(Program, *Memory);
      });
}

} // namespace cusym
