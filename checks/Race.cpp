// cuda-symbol-race: two streams or threads each have their own value for one
// variable, and nothing keeps them apart.
#include "checks/Paths.h"

using namespace clang;

namespace cusym {

/// Whether \p B, or what it calls, takes a lock or waits for anything.
static bool takesTurns(const Body &B) {
  BodySet Run;
  Run.insert(&B);
  addCallees(Run, std::mem_fn(&CallEdge::isCall));
  return llvm::any_of(Run, [](const Body *Each) {
    return Each->any([](const Node &N) {
      const std::optional<Call> C = Call::at(N);
      return C &&
             (C->performs(Operation::Wait) ||
              C->performs(Operation::AwaitEvent) || C->has(Trait::Locks) ||
              C->has(Trait::InvokesOnce) ||
              (N.is<CXXConstructExpr>() && hasTrait(N.type(), Trait::Locks)));
    });
  });
}

/// Reports the uploads that callers with different streams would race for.
static void checkOpenFunctions(const Facts &F,
                               llvm::SmallPtrSetImpl<const Node *> &Reported,
                               Reporter &R) {
  for (const SymbolCall &SC : F.symbolCalls()) {
    // An offset that is not constant may give each caller a part of its own.
    if (!SC.Var || !SC.isUpload() || !SC.Offset || Reported.contains(SC.C.At))
      continue;
    BodySet Callers;
    Callers.insert(SC.C.At->In);
    addCallers(Callers, [](const CallEdge &E) {
      return E.isCall() && !takesTurns(*E.At->In);
    });
    for (const Body *B : Callers) {
      const auto *Stream =
          B->function()
              ? llvm::find_if(B->function()->parameters(),
                              [](auto *P) {
                                return isStream(
                                    P->getType().getNonReferenceType());
                              })
              : nullptr;
      if (!Stream || Stream == B->function()->param_end() || takesTurns(*B) ||
          !Reported.insert(SC.C.At).second)
        continue;
      R.report(*SC.C.At, SC.Var,
               quoted(*B->Owner) + " takes a stream, but uploads to " +
                   described(*SC.Var, F) +
                   ", which all streams share, with no lock, event or wait; "
                   "calls for two streams would race")
          .about(*SC.C.At, Rank::Consequence)
          .note((*Stream)->getLocation(), "the stream is this parameter");
    }
  }
}

void checkRace(const Simulation &S, Reporter &R) {
  llvm::SmallPtrSet<const Node *, 4> Reported;
  // Kernels go first: a wait for one covers the upload before it as well.
  SmallVector<const Incident *> Incidents;
  for (const bool WithKernel : {true, false})
    for (const Incident &What : S.incidents())
      if ((What.Before.Inside != nullptr) == WithKernel)
        Incidents.push_back(&What);
  for (const Incident &What : llvm::make_pointee_range(Incidents)) {
    const Step &Now = What.Now, &Before = What.Before;
    if (What.Kind == Incident::ThreadRace &&
        Reported.insert(Before.At).second) {
      Report &Made = reportAt(
          *Before.At, What,
          "upload to " + described(*What.Var, S.facts()) +
              " can come between another thread's upload and its launch of " +
              nameOf(Now) + "; that kernel then gets the wrong value",
          R);
      noteStep(
          noteCalls(Made, Before)
              .note(*What.Cause, "the other thread uploads its value here"),
          Now, "and launches the kernel here");
    } else if (What.isOverwrite() && Reported.insert(Now.At).second) {
      Report &Made = reportAt(
          *Now.At, What,
          "upload to " + described(*What.Var, S.facts()) +
              " can overwrite the value that " +
              (Before.Inside
                   ? nameOf(Before) + " in another stream has yet to read"
                   : "another stream uploads for its own kernels") +
              "; nothing orders the two streams",
          R);
      noteStep(noteCalls(Made, Now), Before,
               "the other stream's work is queued here")
          .about(*Now.At, Rank::WrongValue)
          .fix([&](const Survey &Code) { return waitBetween(What, Code); });
    }
  }
  if (S.options().ConcurrentCallers)
    checkOpenFunctions(S.facts(), Reported, R);
}

} // namespace cusym
