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

} // namespace cusym
