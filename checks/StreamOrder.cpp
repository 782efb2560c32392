// cuda-symbol-stream-order: a symbol copy does not run when the code around it
// takes it to.
#include "checks/Paths.h"

namespace cusym {

static Report *reportOf(const Incident &What, const Facts &F, Reporter &R) {
  const Step &Now = What.Now, &Before = What.Before;
  const std::string Name = What.Var ? described(*What.Var, F) : "";
  auto Say = [&](const Step &Copy, const std::string &Text) -> Report & {
    return noteCalls(reportAt(*Copy.At, What, Text, R), Copy);
  };
  switch (What.Kind) {
  case Incident::EarlyAccess:
    return &noteStep(
        Say(Before,
            Before.Writes
                ? "download from " + Name +
                      " into pinned memory may not have finished when the "
                      "host " +
                      (Now.Writes ? "writes" : "reads") +
                      " that memory; nothing waits for it"
                : "upload to " + Name +
                      " from pinned memory may not have begun when the host "
                      "overwrites that memory; the device can get the new "
                      "bytes"),
        Now, Now.Writes ? "the host writes it here" : "the host reads it here");
  case Incident::BlocksCapture:
    return &noteStep(
        Say(Now, "blocking copy of " + Name +
                     " while a stream is captured; the copy fails with "
                     "cudaErrorStreamCaptureImplicit, and the capture is lost"),
        Before, "the capture begins here");
  case Incident::DeadSource:
    return &noteStep(
        noteOrigin(Say(Before, "captured upload to " + Name +
                                   " keeps the address of its source, which is "
                                   "gone when the graph is launched"),
                   What),
        Now, "the graph is launched here");
  case Incident::Unordered: {
    if (What.isOverwrite())
      return nullptr;
    const Step &Copy = Now.Inside ? Before : Now,
               &Other = Now.Inside ? Now : Before;
    Report &Made =
        Say(Copy, (Copy.Writes ? "upload to " : "download from ") + Name +
                      " is in a stream that nothing orders " +
                      (Now.Inside ? "before " : "after ") + nameOf(Other) +
                      ", which " + (Other.Writes ? "writes" : "reads") +
                      " it; either can come first");
    noteStep(Made, Other, "that is queued here, in another stream");
    return Other.Inside ? &Made.note(*Other.Inside, "it uses the variable here")
                        : &Made;
  }
  default:
    return nullptr;
  }
}

void checkStreamOrder(const Simulation &S, Reporter &R) {
  llvm::SmallPtrSet<const Node *, 4> Reported;
  for (const Incident &What : S.incidents()) {
    const bool IsWait =
        What.Kind == Incident::EarlyAccess || What.Kind == Incident::Unordered;
    const bool IsOfBefore =
        What.Kind == Incident::EarlyAccess || What.Now.Inside;
    // One wait may well serve all that follows a copy.
    if (IsWait && !What.isOverwrite() &&
        !Reported.insert(IsOfBefore ? What.Before.At : What.Now.At).second)
      continue;
    if (Report *Made = reportOf(What, S.facts(), R); Made && IsWait)
      Made->fix([&](const Survey &Code) { return waitBetween(What, Code); });
  }
}

} // namespace cusym
