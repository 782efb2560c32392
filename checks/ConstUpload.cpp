// cuda-symbol-const-upload: the host uploads to a const variable, whose value
// kernels may have folded.
#include "checks/Check.h"

namespace cusym {

void checkConstUpload(const Facts &F, Reporter &R) {
  for (const SymbolCall &SC : F.symbolCalls()) {
    if (!SC.Var || !isFoldable(*SC.Var))
      continue;
    const std::string Text =
        "upload to const " + described(*SC.Var, F) +
        "; the call succeeds, but kernels may keep using the initial value";
    auto Fix = [&SC](const Survey &S) {
      return dropConst(*SC.Var, *SC.Symbol, S);
    };
    if (SC.isUpload())
      R.report(*SC.Symbol, SC.Var, Text).fix(Fix);
    for (const Sink &End : SC.Address.Sinks)
      if (End.uploads() && !End.Doubtful)
        R.report(SC, End, Rank::LostWrite, Text).fix(Fix);
  }
}

} // namespace cusym
