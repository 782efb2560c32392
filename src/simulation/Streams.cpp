// Streams, events and captures: what comes after what.
#include "simulation/Machine.h"
#include "clang/Lex/Preprocessor.h"

using namespace clang;

namespace cusym::simulation {

BlockId Machine::streamOf(const Value &Handle) {
  if (Handle.integer() == DefaultStream)
    return F.preprocessor().isMacroDefined(PerThreadStreamMacro) ? OwnStream
                                                                 : Legacy;
  if (Handle.integer())
    return Handle.Number == LegacyStream      ? Legacy
           : Handle.Number == PerThreadStream ? OwnStream
                                              : 0;
  return Blocks[Handle.block()].Where == Region::Handle ? Handle.block() : 0;
}

void Machine::enqueue(BlockId Stream) {
  // A stream that is not known may be the default one, or any other.
  if (!Stream)
    Now.Streams.finishAll();
  else if (Stream == Legacy)
    Now.Streams.chain(Legacy,
                      [&](BlockId Each) { return Blocks[Each].IsBlocking; });
  else if (Blocks[Stream].IsBlocking)
    Now.Streams.chain(Stream, Legacy);
}

void Machine::open(Order &Among, const Usage &Use, BlockId Of) const {
  // With no stream of the program's own, all work is in order in any case.
  if (const Usage *Dropped = Among.add(Use, Of);
      Dropped && (HasThreads || uses(Operation::CreateStream) ||
                  uses(Operation::CreateFlaggedStream)))
    passOver(*Dropped->Did.At, Obstacle::TooManyValues);
}

bool Machine::overlap(BlockId In, Extent A, Extent B) const {
  auto IsWhole = [&](Extent Each) {
    return Each.Offset == 0 &&
           (!Each.Size || Each.Size == Blocks[In].Size.integer());
  };
  if (A.Size == 0 || B.Size == 0)
    return false;
  if (!A.Offset || !B.Offset)
    return IsWhole(A) || IsWhole(B);
  return *A.Offset - *B.Offset < B.Size.value_or(1) &&
         *B.Offset - *A.Offset < A.Size.value_or(1);
}

/// Whether two uploads are seen to bring different data.
bool Machine::differ(const Usage &A, const Usage &B) const {
  int64_t Equal = 0;
  for (const auto &[Offset, Cell] : A.Data) {
    const auto Other = B.Data.find(Offset);
    if (Other == B.Data.end())
      continue;
    const Value &Mine = Cell.Holds, &Theirs = Other->second.Holds;
    if (Mine.isSame(Theirs))
      Equal += Cell.Size;
    else if (Mine.truth() ? Theirs.truth() || Theirs.Id
                          : Mine.Id && (Mine.Id == Theirs.Id || Theirs.truth()))
      return true;
  }
  if (Equal == A.Bytes.Size || !A.Source.block() || !B.Source.block())
    return false;
  // A local that a function fills in each call may well get the same values.
  const Block &First = Blocks[A.Source.block()],
              &Second = Blocks[B.Source.block()];
  if (&First != &Second)
    return First.Origin != Second.Origin || First.Var != Second.Var;
  return A.Version != B.Version || (A.Source.offset() && B.Source.offset() &&
                                    A.Source.Number != B.Source.Number);
}

/// Notes \p What, with a variable at hand that holds the \p Stream to wait for.
void Machine::noteOvertaking(Incident What, BlockId Stream) {
  for (const auto &[Holder, Address] : Frames.back().Addresses)
    if (const auto *Var = dyn_cast<VarDecl>(Holder);
        Var && Var->getDeclContext() == What.Now.At->In->function() &&
        Var->getIdentifier() && !Var->isImplicit() &&
        isStream(Var->getType().getNonReferenceType()) &&
        Now.Mem.load(Address, 8).block() == Stream &&
        (!What.Stream || Var->getName() < What.Stream->getName()))
      What.Stream = Var;
  note({What});
}

void Machine::checkOrder(const Usage &Use, BlockId Stream) {
  // A reader may have its value from the repetition, and not from the first.
  if (!Use.Did.Writes && Repeated.contains(Use.Block))
    return;
  for (const Order::Entry &Each : Now.Streams.open())
    if (const Usage &Other = *Each.Use;
        Other.Block == Use.Block && !Each.precedes(Stream) &&
        (Use.isCopy() || Other.isCopy()) &&
        (Use.Did.Writes || Other.Did.Writes) &&
        overlap(Use.Block, Use.Bytes, Other.Bytes))
      noteOvertaking({Incident::Unordered, Use.Var, Use.Did, Other.Did},
                     Each.Followers[0]);
}

void Machine::launchGraph(const Value &Graph, const Node &At) {
  if (Blocks[Graph.block()].IsLost && Now.HasRunUnseenCode)
    return;
  for (const Usage *Upload : Graphs.lookup(Graph.block()))
    if (const BlockId Source = Upload->Source.block();
        Blocks[Source].IsOver ||
        (Source && Now.Mem.regionOf(Source) == Region::Freed))
      note({{Incident::DeadSource, Upload->Var, stepAt(At), Upload->Did,
             Blocks[Source].Origin, Blocks[Source].Where}});
}

bool Machine::callStreams(const Call &C, ArrayRef<Value> Given) {
  const RuntimeFunction &Api = *C.api();
  auto Argument = [&](Role R) {
    return Api.has(R) ? Given[Api.position(R)] : Value();
  };
  const BlockId Stream = streamOf(Argument(Role::Stream)),
                Event = Argument(Role::Event).block();
  switch (Api.Does) {
  case Operation::CreateStream:
  case Operation::CreateFlaggedStream:
  case Operation::CreateEvent: {
    const std::optional<int64_t> Flags =
        Api.has(Role::Flags) ? Argument(Role::Flags).integer() : 0;
    const BlockId New = allocate(Region::Handle, C.At);
    Blocks[New].IsBlocking = Api.Does != Operation::CreateEvent &&
                             !(Flags.value_or(0) & NonBlockingFlag);
    Now.Mem.store(Given[0], 8, Flags ? Value::at(New) : Value());
    return true;
  }
  case Operation::RecordEvent:
    enqueue(Event ? Stream : 0);
    Now.Streams.detach(Event);
    Now.Streams.chain(Event, Stream);
    return true;
  case Operation::AwaitEvent:
    enqueue(Event ? Stream : 0);
    Now.Streams.chain(Stream, Event);
    return true;
  case Operation::Wait:
  case Operation::Poll:
    // A wait with neither a stream nor an event is for all of them.
    if (!Event)
      enqueue(Stream);
    Now.Streams.finish(Event ? Event : Stream);
    Now.MayHoldStream &= Api.has(Role::Stream) || Api.has(Role::Event);
    return true;
  case Operation::BeginCapture:
    Now.Captures[Stream] = {allocate(Region::Handle, C.At), &stepAt(*C.At)};
    return true;
  case Operation::EndCapture: {
    const auto Open =
        Now.Captures.extract(Now.Captures.count(Stream) ? Stream : 0);
    Now.Mem.store(Argument(Role::Result), 8,
                  Open && Open.key() ? Value::at(Open.mapped().first)
                                     : Value());
    if (!Stream && !Now.Captures.empty())
      Now.Captures = {{0, {0, nullptr}}};
    return true;
  }
  case Operation::Instantiate:
    Now.Mem.store(Argument(Role::Result), 8, Argument(Role::Graph));
    return true;
  default:
    return Api.Does == Operation::Destroy;
  }
}

} // namespace cusym::simulation
