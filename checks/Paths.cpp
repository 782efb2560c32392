#include "checks/Paths.h"

using namespace clang;

namespace cusym {

std::string nameOf(const Step &Did) {
  const std::optional<Call> C = Call::at(*Did.At);
  if (const Node *Kernel = C ? C->arg(Role::Kernel) : nullptr)
    if (const auto *Ref = Kernel->core().as<DeclRefExpr>())
      return "kernel " + quoted(*Ref->getDecl());
  return Did.At->is<CXXDeleteExpr>()   ? "'delete'"
         : C && Did.At->is<CallExpr>() ? calleeOf(*C)
                                       : "a smart pointer's 'delete'";
}

StringRef nameOf(Region Where) {
  switch (Where) {
  case Region::Malloc:
    return "host memory from malloc";
  case Region::New:
    return "host memory from 'new'";
  case Region::Container:
    return "the host memory of a standard container";
  case Region::Pinned:
    return "pinned host memory";
  case Region::Managed:
    return "managed memory";
  case Region::Device:
    return "device memory";
  default:
    return "a host variable";
  }
}

std::string deviceName(int64_t Number) {
  return Number < 0 ? "another device" : "device " + std::to_string(Number);
}

Report &reportAt(const Node &At, const Incident &What, std::string Text,
                 Reporter &R) {
  return R.report(At, What.Var, std::move(Text)).about(At, Rank::Consequence);
}

Report &noteCalls(Report &Made, const Step &Did) {
  constexpr size_t MostCalls = 3;
  for (const Node *Site : ArrayRef(Did.Calls).take_front(MostCalls))
    Made.note(*Site, "on the way from here");
  return Made;
}

Report &noteStep(Report &Made, const Step &Did, std::string Text) {
  return noteCalls(Made.note(*Did.At, std::move(Text)), Did);
}

Report &noteOrigin(Report &Made, const Incident &What) {
  if (What.Memory)
    return Made.note(What.Memory->getLocation(),
                     "the memory is that of " + quoted(*What.Memory));
  return What.Cause ? Made.note(*What.Cause, "the memory comes from here")
                    : Made;
}

Proposal waitBetween(const Incident &What, const Survey &S) {
  SmallVector<const Node *, 4> Sites{What.Before.At};
  Sites.append(What.Before.Calls);
  return waitBefore(*What.Now.At, What.Stream, Sites, S);
}

} // namespace cusym
