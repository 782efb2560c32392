// cuda-symbol-race: two streams or threads each have their own value for one
// variable, and nothing keeps them apart.
#include "checks/Paths.h"

using namespace clang;

namespace cusym {
namespace {

class Race : public PathCheck {
public:
  using PathCheck::PathCheck;

private:
  void onEnqueue(const MemoryAccess &Use) override;
  void onEnd() override;
  void checkThreads(const MemoryAccess &Use);

  llvm::SmallPtrSet<const Node *, 4> Reported;
  /// By the upload that overwrites.
  llvm::MapVector<const Node *, Conflict> Overwrites;
  /// For a kernel's read, the upload that its thread made for it.
  llvm::DenseMap<const MemoryAccess *, const MemoryAccess *> OwnUploads;
};

} // namespace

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

void Race::onEnqueue(const MemoryAccess &Use) {
  if (Use.IsInThreadOrder)
    checkThreads(Use);
  for (const Conflict &What : conflictsOf(Use, S))
    if (What.isOverwrite())
      // A wait for a kernel covers the upload before it as well.
      if (Conflict &Kept = Overwrites.insert({Use.Did.At, What}).first->second;
          What.Earlier.Inside && !Kept.Earlier.Inside)
        Kept = What;
}

void Race::checkThreads(const MemoryAccess &Use) {
  const ArrayRef<simulation::Order::Entry> Open = S.state().Threads.open();
  for (const simulation::Order::Entry &Each : Open)
    if (!Use.isCopy() && Each.Use->isCopy() && Each.Use->Thread == Use.Thread &&
        Each.Use->Block == Use.Block)
      OwnUploads[&Use] = Each.Use;
  for (const simulation::Order::Entry &Each : Open) {
    const MemoryAccess &Upload = Use.isCopy() ? Use : *Each.Use,
                       &Read = Use.isCopy() ? *Each.Use : Use,
                       *Own = OwnUploads.lookup(&Read);
    if (Each.precedes(Use.Thread) || !Upload.isCopy() || !Own ||
        Upload.Block != Read.Block)
      continue;
    const bool IsLocked = Upload.Lock && Own->Lock && Own->Lock == Read.Lock;
    if (IsLocked || !S.overlap(Own->Block, Own->Bytes, Upload.Bytes) ||
        !S.differ(*Own, Upload) || !Reported.insert(Upload.Did.At).second)
      continue;
    Report &Made = reportAt(
        *Upload.Did.At, Use.Var,
        "upload to " + described(*Use.Var, F) +
            " can come between another thread's upload and its launch of " +
            nameOf(Read.Did) + "; that kernel then gets the wrong value");
    noteCalls(Made, Upload.Did)
        .note(*Own->Did.At, "the other thread uploads its value here");
    noteStep(Made, Read.Did, "and launches the kernel here");
  }
}

void Race::onEnd() {
  for (const Conflict &What : llvm::make_second_range(Overwrites)) {
    if (!Reported.insert(What.Later.At).second)
      continue;
    Report &Made = reportAt(
        *What.Later.At, What.Var,
        "upload to " + described(*What.Var, F) +
            " can overwrite the value that " +
            (What.Earlier.Inside
                 ? nameOf(What.Earlier) + " in another stream has yet to read"
                 : "another stream uploads for its own kernels") +
            "; nothing orders the two streams");
    noteStep(noteCalls(Made, What.Later), What.Earlier,
             "the other stream's work is queued here")
        .about(*What.Later.At, Rank::WrongValue)
        .fix([What](const Survey &Code) { return What.wait(Code); });
  }
  if (S.options().ConcurrentCallers)
    checkOpenFunctions(F, Reported, R);
}

void checkRace(Simulation &S, Reporter &R) {
  S.subscribe(std::make_unique<Race>(S, R));
}

} // namespace cusym
