// cuda-symbol-never-set: a kernel needs a variable that nothing has set.
#include "checks/Paths.h"

namespace cusym {

void checkNeverSet(const Simulation &S, Reporter &R) {
  for (const Incident &What : S.incidents()) {
    if (What.Kind != Incident::Unset)
      continue;
    Report &Made =
        reportAt(*What.Now.At, What,
                 nameOf(What.Now) +
                     (What.IsFollowed ? " follows a pointer in " : " reads ") +
                     described(*What.Var, S.facts()) +
                     ", which nothing has set by then; " +
                     (What.IsFollowed ? "the pointer is null" : "it gets zero"),
                 R);
    noteCalls(Made, What.Now)
        .note(*What.Now.Inside, "the kernel reads it here");
    for (const SymbolCall *SC : S.facts().callsOf(*What.Var))
      if (SC->isCopy())
        Made.note(*SC->C.At, SC->isUpload()
                                 ? "this upload has not run by then"
                                 : "this copies from it, and not to it");
  }
}

} // namespace cusym
