// cuda-symbol-host-read: host code reads the shadow of a device variable.
#include "checks/Check.h"

namespace cusym {

void checkHostRead(const Facts &F, Reporter &R) {
  for (const Use &U : F.uses())
    if (const Sink *End = firstEnd(U, [](const Sink &E) { return E.isLoad(); });
        End && !isFoldable(*U.Var))
      R.report(
          U, *End, Rank::WrongValue,
          "host code reads " + described(*U.Var, F) +
              (F.spaceOf(*U.Var) == MemorySpace::Shared
                   ? "; it exists only while a kernel runs"
                   : "; it gets the host's shadow, not the device's value"));
}

} // namespace cusym
