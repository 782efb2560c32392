// cuda-symbol-host-const-read: host code reads const device data, which only
// nvcc copies to the host.
#include "checks/Check.h"

namespace cusym {

void checkHostConstRead(const Facts &F, Reporter &R) {
  for (const Use &U : F.uses())
    if (const Sink *End =
            firstEnd(U, [](const Sink &E) { return E.mayReadOnHost(); });
        End && isFoldable(*U.Var))
      R.report(U, *End, Rank::WrongValue,
               "host code reads const " + described(*U.Var, F) +
                   "; this is right under nvcc only, and reads zeros under "
                   "clang")
          .fix([&U](const Survey &S) { return rewriteConstData(U, S); });
}

} // namespace cusym
