// cuda-symbol-host-write: host code writes to the shadow of a device variable.
#include "checks/Check.h"

namespace cusym {

void checkHostWrite(const Facts &F, Reporter &R) {
  for (const Use &U : F.uses())
    if (const Sink *End =
            firstEnd(U, [](const Sink &E) { return E.isStore(); }))
      R.report(U, *End, Rank::LostWrite,
               "host code writes to " + described(*U.Var, F) +
                   "; the device never sees the value");
}

} // namespace cusym
