// cuda-symbol-device-address-misuse: a variable's looked-up device address is
// taken for host or allocated memory.
#include "checks/Check.h"

using namespace clang;

namespace cusym {

static Proposal copyInstead(const Sink &End, const SymbolCall &LookUp,
                            const Survey &S) {
  const Node &Object = *End.At;
  // A copy can take these steps from the pointer, but not a reference's.
  if (!End.Far && Object.expr()->isGLValue() && Object.In == LookUp.C.At->In &&
      Object.inner().is<UnaryOperator, ArraySubscriptExpr, MemberExpr>() &&
      !objectPath(Object, S.Known, Aliases::Stop))
    if (std::optional<Proposal> P = rewriteAccess(Object, S))
      return *P;
  return Proposal::refuse("copy the data with cudaMemcpy");
}

static bool isHostSideOfCopy(const Sink &End) {
  // A symbol copy accepts a device buffer with its default kind.
  return End.isCopy() && End.Expected == Sink::Placement::Host && End.api() &&
         !End.api()->has(Role::Symbol);
}

void checkDeviceAddressMisuse(const Facts &F, Reporter &R) {
  for (const SymbolCall &SC : F.symbolCalls())
    for (const Sink &End : SC.Address.Sinks) {
      // Unlike a shadow, a host pointer that shares the variable is no fault.
      if (End.Doubtful)
        continue;
      auto Say = [&](const char *What) -> Report & {
        return R.report(SC, End, Rank::WrongPlace,
                        "device address of " + described(*SC.Var, F) + What);
      };
      if (End.isHostAccess())
        Say(" is dereferenced on the host; the program crashes")
            .fix([&](const Survey &S) { return copyInstead(End, SC, S); });
      else if (End.Kind == Sink::Freed)
        Say(" is freed; it was never allocated, so the call fails")
            .noFix("the address is not allocated; remove the call");
      else if (isHostSideOfCopy(End))
        Say(" is used as the host side of a copy; the copy fails, or goes the "
            "wrong way")
            .noFix("either the kind is wrong, or the two addresses are "
                   "exchanged");
    }
}

} // namespace cusym
