// cuda-memory-host-access: host code reads or writes device memory.
#include "checks/Paths.h"

namespace cusym {
namespace {

class MemoryHostAccess : public PathCheck {
public:
  using PathCheck::PathCheck;

private:
  void onHostAccess(const Access &Event) override {
    const BlockId Id = Event.Address.block();
    if (S.block(Id).Where != Region::Device ||
        S.regionOf(Id) != Region::Device || !S.isSure(Id) ||
        !Reported.insert(&Event.At).second)
      return;
    Report &Made = reportAt(Event.At, nullptr,
                            std::string("host code ") +
                                (Event.Writes ? "writes to" : "reads") +
                                " device memory; the program crashes");
    noteOrigin(noteCalls(Made, S.stepAt(Event.At)), S.block(Id).Origin);
  }

  llvm::DenseSet<const Node *> Reported;
};

} // namespace

void checkMemoryHostAccess(Simulation &S, Reporter &R) {
  S.subscribe(std::make_unique<MemoryHostAccess>(S, R));
}

std::vector<Fault> findMemoryHostAccess(const LinkedProgram &Program,
                                        FileId File) {
  return faultsOfUses(
      Program, File,
      [&](const program::Routine &In,
          const summary::PointerUse &Use) -> std::optional<Fault> {
        const Sink End{Use.Kind, nullptr};
        // A method that nothing calls may be for objects that the project
        // lacks.
        const std::optional<program::Provenance> Memory =
            End.isHostAccess() ? Program.pointers().leadsOnlyTo(
                                     In, Use.Pointer,
                                     In.Callers.empty() && !In.Code->IsMain
                                         ? summary::Guard{summary::Guard::Mode}
                                         : Use.Under,
                                     [](const summary::Origin &Each) {
                                       return Each.Where == Region::Device;
                                     })
                               : std::nullopt;
        if (!Memory)
          return std::nullopt;
        return Fault{Use.At.Node, std::string("host code ") +
                                      (End.writes() ? "writes to" : "reads") +
                                      " device memory; the program crashes"}
            .noteOrigin(Program, *Memory);
      });
}

} // namespace cusym
