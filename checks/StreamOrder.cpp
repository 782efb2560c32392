// cuda-symbol-stream-order: a symbol copy does not run when the code around it
// takes it to.
#include "checks/Paths.h"

using namespace clang;

namespace cusym {
namespace {

class StreamOrder : public PathCheck {
public:
  using PathCheck::PathCheck;

private:
  void onHostAccess(const Access &Event) override;
  void onEnqueue(const MemoryAccess &Use) override;
  void onLibraryCall(const Call &C, ArrayRef<Value> Given) override;
  void checkCapture(const MemoryAccess &Copy);
  void checkGraph(BlockId Graph, const Node &Launch);
  /// One report for each copy will do, as one wait may serve all that follows.
  bool isFirst(const Step &Copy) { return Reported.insert(Copy.At).second; }
  Report &report(const Step &Copy, const VarDecl *Var, std::string Text) {
    return noteCalls(reportAt(*Copy.At, Var, std::move(Text)), Copy);
  }

  llvm::DenseSet<const Node *> Reported;
  /// The uploads in each graph.
  llvm::DenseMap<BlockId, SmallVector<const MemoryAccess *, 1>> Graphs;
};

} // namespace

void StreamOrder::onHostAccess(const Access &Event) {
  const BlockId Id = Event.Address.block();
  for (const simulation::Order::Entry &Each : S.state().Streams.open()) {
    const MemoryAccess &Copy = *Each.Use;
    if (Copy.Block != Id || !Copy.isCopy() ||
        !(Event.Writes || Copy.Did.Writes) ||
        S.block(Id).Where == Region::Symbol ||
        !S.overlap(Id, Copy.Bytes,
                   {Event.Address.offset(), Event.Size.value_or(1)}) ||
        !isFirst(Copy.Did))
      continue;
    const Conflict What{Copy.Var, Copy.Did, S.stepAt(Event.At),
                        S.holderOf(Each.Followers[0], Event.At)};
    const std::string Name = described(*Copy.Var, F),
                      Does = Event.Writes ? "writes" : "reads";
    noteStep(report(Copy.Did, Copy.Var,
                    Copy.Did.Writes
                        ? "download from " + Name +
                              " into pinned memory may not have finished when "
                              "the host " +
                              Does + " that memory; nothing waits for it"
                        : "upload to " + Name +
                              " from pinned memory may not have begun when the "
                              "host overwrites that memory; the device can get "
                              "the new bytes"),
             What.Later, "the host " + Does + " it here")
        .fix([What](const Survey &Code) { return What.wait(Code); });
  }
}

void StreamOrder::onEnqueue(const MemoryAccess &Use) {
  if (Use.isCopy())
    checkCapture(Use);
  for (const Conflict &What : conflictsOf(Use, S)) {
    const Step &Copy = Use.isCopy() ? What.Later : What.Earlier,
               &Other = Use.isCopy() ? What.Earlier : What.Later;
    if (What.isOverwrite() || !isFirst(Copy))
      continue;
    Report &Made = report(
        Copy, What.Var,
        (Copy.Writes ? "upload to " : "download from ") +
            described(*What.Var, F) + " is in a stream that nothing orders " +
            (Use.isCopy() ? "after " : "before ") + nameOf(Other) + ", which " +
            (Other.Writes ? "writes" : "reads") + " it; either can come first");
    noteStep(Made, Other, "that is queued here, in another stream")
        .fix([What](const Survey &Code) { return What.wait(Code); });
    if (Other.Inside)
      Made.note(*Other.Inside, "it uses the variable here");
  }
}

void StreamOrder::checkCapture(const MemoryAccess &Copy) {
  for (const auto &[Stream, Capture] : S.state().Captures) {
    const auto [Graph, Begin] = Capture;
    if (!Stream || !S.isSure(Graph))
      continue;
    if (Stream == Copy.Stream && Copy.Did.Writes)
      Graphs[Graph].push_back(&Copy);
    if (!Copy.Did.Stream && Copy.Stream == S.legacyStream() &&
        S.block(Stream).IsBlocking && !isMeantToFail(*Copy.Did.At, F) &&
        isFirst(Copy.Did))
      noteStep(report(Copy.Did, Copy.Var,
                      "blocking copy of " + described(*Copy.Var, F) +
                          " while a stream is captured; the copy fails with "
                          "cudaErrorStreamCaptureImplicit, and the capture is "
                          "lost"),
               *Begin, "the capture begins here");
  }
}

void StreamOrder::onLibraryCall(const Call &C, ArrayRef<Value> Given) {
  if (Graphs.empty())
    return;
  const RuntimeFunction *Api = C.api();
  // Such calls may give an upload in a graph another source.
  if (Api && Api->When == Timing::Recorded)
    Graphs.clear();
  else if (!Api && libraryOf(*C.Callee) == Library::Cuda)
    for (const Value &Each : Given)
      Graphs.erase(Each.block());
  else if (C.performs(Operation::Launch) && C.arg(Role::Graph))
    checkGraph(Given[C.indexOf(*C.arg(Role::Graph))].block(), *C.At);
}

void StreamOrder::checkGraph(BlockId Graph, const Node &Launch) {
  if ((S.block(Graph).IsLost && S.state().HasRunUnseenCode) ||
      isMeantToFail(Launch, F))
    return;
  for (const MemoryAccess *Upload : Graphs.lookup(Graph)) {
    const BlockId Source = Upload->Source.block();
    if ((!S.block(Source).IsOver && S.regionOf(Source) != Region::Freed) ||
        !isFirst(Upload->Did))
      continue;
    Report &Made = report(Upload->Did, Upload->Var,
                          "captured upload to " + described(*Upload->Var, F) +
                              " keeps the address of its source, which is gone "
                              "when the graph is launched");
    noteStep(noteOrigin(Made, S.block(Source).Origin), S.stepAt(Launch),
             "the graph is launched here");
  }
}

void checkStreamOrder(Simulation &S, Reporter &R) {
  S.subscribe(std::make_unique<StreamOrder>(S, R));
}

} // namespace cusym
