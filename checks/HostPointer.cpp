// cuda-symbol-host-pointer: an upload holds an address that only the host can
// use, and a kernel uses it.
#include "checks/Paths.h"

namespace cusym {
namespace {

class HostPointer : public HostAddressCheck {
public:
  using HostAddressCheck::HostAddressCheck;

private:
  void onHostAddress(const Value &Address, const Node &At) override;

  llvm::DenseSet<std::pair<const Node *, const clang::VarDecl *>> Seen;
};

} // namespace

void HostPointer::onHostAddress(const Value &Address, const Node &At) {
  const Step *Upload = Address.Via;
  const Step &Launch = S.runningLaunch().Did;
  if (!Upload || !Upload->Target || isMeantToFail(*Launch.At, F) ||
      !Seen.insert({Upload->At, Upload->Target}).second || mayBeShared(Address))
    return;
  const Block &Memory = S.block(Address.block());
  const bool IsTable = Address.Kind == Value::VTable;
  const std::string Kernel = nameOf(Launch);
  const std::string Fault =
      Address.block() ? ("a pointer to " + nameOf(Memory.Where) + ", and " +
                         Kernel + " follows it" + UnlessShared)
                            .str()
      : IsTable       ? "the host's table of virtual functions, and " + Kernel +
                            " calls one of them; the kernel crashes"
                      : "a function's host address, and " + Kernel +
                            " calls it; the kernel crashes";
  Report &Made = reportAt(*Upload->At, Upload->Target,
                          "upload to " + described(*Upload->Target, F) +
                              " holds " + Fault);
  noteCalls(Made, *Upload);
  if (Address.block())
    noteOrigin(Made, Memory.Origin, Memory.Var);
  else if (Address.From)
    Made.note(*Address.From, IsTable ? "the host makes the object here"
                                     : "the host takes the address here");
  noteStep(Made, Launch, "the kernel is launched here")
      .note(At, "it uses the address here");
}

void checkHostPointer(Simulation &S, Reporter &R) {
  S.subscribe(std::make_unique<HostPointer>(S, R));
}

} // namespace cusym
