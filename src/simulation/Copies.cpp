// The runtime's copies and fills.
#include "simulation/Machine.h"

using namespace clang;

namespace cusym::simulation {

/// The time that a copy to device memory is given, before that of any kernel.
constexpr unsigned Copied = 1;

/// Notes a looked-up address that serves one device after another.
void Machine::checkDeviceOf(const Value &Pointer, const Step &Did) {
  const BlockId Id = Pointer.block();
  const Step *LookUp = LookUps.lookup(Id);
  if (!LookUp || Blocks[Id].Device < 0 || device() < 0)
    return;
  if (Blocks[Id].Device == device()) {
    UsedAtHome.insert({Did.At, Id});
    return;
  }
  // The host may use any device's memory, and a kernel that of its peers.
  if (Did.Inside ? uses(Operation::EnablePeerAccess) || Now.HasRunUnseenCode
                 : !UsedAtHome.contains({Did.At, Id}))
    return;
  Candidate New{
      {Incident::ForeignAddress, Blocks[Id].Var, Did, *LookUp, Now.Choice}};
  New.What.First = Blocks[Id].Device;
  New.What.Second = device();
  New.Memory = Did.Inside ? 0 : symbolAt(*Blocks[Id].Var).block();
  note(New);
  if (!Did.Inside)
    markSet(*Blocks[Id].Var, device());
}

/// Checks the kind and the size of a copy between ordinary pointers.
void Machine::checkCopy(const Call &C, const Value &To, const Value &From,
                        ArrayRef<Value> Given) {
  const RuntimeFunction &Api = *C.api();
  const std::optional<CopyKind> Kind =
      asCopyKind(Api.has(Role::Kind) ? Given[Api.position(Role::Kind)].integer()
                                     : std::nullopt);
  const Value Count =
      Api.has(Role::Count) ? Given[Api.position(Role::Count)] : Value();
  bool IsRight = true;
  for (const bool IsTarget : {true, false}) {
    const Value &Own = IsTarget ? To : From, &Other = IsTarget ? From : To;
    const Block &Memory = Blocks[Own.block()],
                &Opposite = Blocks[Other.block()];
    const Role Plays = Api.Does == Operation::Fill ? Role::DeviceMemory
                       : IsTarget                  ? Role::Destination
                                                   : Role::Source;
    Incident What{Incident::WrongKind,
                  nullptr,
                  stepAt(*C.At),
                  {},
                  Memory.Origin,
                  Now.Mem.regionOf(Own.block()),
                  Now.Mem.regionOf(Other.block()),
                  C.arg(Plays)};
    if (!Own.block() || !isSure(Own.block()) || Count.integer() == 0 ||
        !What.Argument || Opposite.Where == Region::Shadow)
      continue;
    if (isPageable(Own) &&
        (Plays == Role::DeviceMemory || Kind == CopyKind::DeviceToDevice ||
         Kind ==
             (IsTarget ? CopyKind::HostToDevice : CopyKind::DeviceToHost))) {
      // Data goes to memory that has none yet, and comes from where it is
      // newer.
      What.IsCureSure =
          What.Other == Region::Device &&
          (Kind == CopyKind::DeviceToDevice ||
           (IsTarget ? Opposite.DeviceWrote >
                           std::max({Memory.HostWrote, Memory.Born, Copied})
                     : Opposite.DeviceWrote == 0 && !Opposite.IsLost));
      note({What});
      IsRight = false;
    }
    const bool IsRelative = Count.Kind == Value::Unknown && Count.Id &&
                            Count.Id == Memory.Size.Id &&
                            Memory.Size.Kind == Value::Unknown;
    if (What.Where == Region::Device && Own.offset() >= 0 &&
        Memory.Size.Number > 0 &&
        (IsRelative || (Count.integer() && Memory.Size.integer())) &&
        Count.Number > Memory.Size.Number - (IsRelative ? 0 : Own.Number) &&
        Now.Path.Doubt <= Memory.Born) {
      What.Kind = Incident::SmallAllocation;
      std::tie(What.First, What.Second) =
          std::tuple(Memory.Size.Number, Count.Number);
      What.IsRelative = IsRelative;
      // The other side shows which of the two sizes is the one meant.
      What.IsCureSure =
          Own.Number == 0 && Other.offset() == 0 && Opposite.Size.isSame(Count);
      note({What});
      IsRight = false;
    }
  }
  if (IsRight)
    OnceRight.insert(C.At);
}

/// Notes that a copy in \p Stream uses the variable at \p Own, and \p Other for
/// its data.
void Machine::useInCopy(const Value &Own, const Value &Other,
                        const Value &Count, Step Did, BlockId Stream) {
  const BlockId Id = Own.block();
  const VarDecl &Var = *Blocks[Id].Var;
  const Call C = Call::at(*Did.At).value_or(Call());
  if (!C.arg(Role::Symbol) && Blocks[Other.block()].Where != Region::Symbol)
    checkDeviceOf(Own, Did);
  Usage &Use = Uses.emplace_back(
      Usage{Did, &Var, Id, {Own.offset(), Count.integer()}, Other});
  std::tie(Use.Thread, Use.Lock) = std::tie(Thread, Now.Lock);
  bool Changes = true;
  if (Did.Writes) {
    Use.Data = Now.Mem.cellsIn(Other, Count.integer().value_or(0));
    Use.Version = Blocks[Other.block()].HostWrote;
    const Usage *Last = std::exchange(LastUploads[Id], &Use);
    // Uploading what is there already can harm no reader.
    Changes = !Last || differ(*Last, Use) || Blocks[Id].DeviceWrote ||
              !overlap(Id, Last->Bytes, Use.Bytes);
    if (Last && Changes && !Stream && Did.Stream)
      passOver(*Did.At, Obstacle::UnknownStream);
    if (Changes)
      Repeated.erase(Id);
    else
      Repeated.insert(Id);
    markSet(Var, Blocks[Id].Device);
    Uploaded.insert(&Var);
    Settings &Set = Now.Variables[&Var];
    Set.Upload = &Steps.emplace_back(Did);
    Set.UploadedOn = Blocks[Id].Device;
    Set.Reset = nullptr;
    Set.WasByDefault = !Now.Choice && Blocks[Id].Device == 0;
  }
  if (const auto Open = Now.Captures.find(Stream); Open != Now.Captures.end() &&
                                                   Did.Writes && Stream &&
                                                   isSure(Open->second.first))
    Graphs[Open->second.first].push_back(&Use);
  if (!Now.Captures.empty())
    return;
  checkThreads(Use);
  if (!Stream)
    return;
  // A host that reads in a loop, or reads what is volatile, is watching.
  if (Did.Writes
          ? Changes
          : !OpenLoops &&
                !Ctx.getBaseElementType(Var.getType()).isVolatileQualified()) {
    checkOrder(Use, Stream);
    open(Now.Streams, Use, Stream);
  }
  // The host may fill the source of an upload that it is holding back.
  if (Now.Mem.regionOf(Other.block()) == Region::Pinned &&
      !(Did.Writes && Now.MayHoldStream)) {
    Did.Writes = !Did.Writes;
    open(Now.Streams,
         Uses.emplace_back(Usage{
             Did, &Var, Other.block(), {Other.offset(), Count.integer()}}),
         Stream);
  }
}

void Machine::copy(const Call &C, ArrayRef<Value> Given) {
  const RuntimeFunction &Api = *C.api();
  auto Argument = [&](Role R) {
    const Value Own = Api.has(R) ? Given[Api.position(R)] : Value();
    // The runtime's structs begin with their pointer, and go on with its pitch.
    return C.arg(R) && C.arg(R)->type()->isRecordType() ? Now.Mem.load(Own, 8)
                                                        : Own;
  };
  Value To = Argument(Api.Does == Operation::Fill ? Role::DeviceMemory
                                                  : Role::Destination),
        From = Argument(Role::Source);
  const Value Count = Argument(Role::Count);
  if (Api.has(Role::Symbol)) {
    (Api.Does == Operation::Upload ? To : From) =
        symbolOf(C, Given).moved(Argument(Role::Offset).integer());
  } else if (Api.Does == Operation::Copy &&
             !(Api.has(Role::Source) && Api.has(Role::Destination))) {
    // Its pointers are in a struct, or are on sides that the table does not
    // tell.
    for (const Value &Each : Given) {
      Now.Mem.lose(Each);
      Blocks[Each.block()].DeviceWrote = ++Counter;
    }
    Now.Mem.forgetLost();
    return Now.Streams.finishAll();
  } else if (Options.OrdinaryMemory) {
    checkCopy(C, To, From, Given);
  }
  const bool IsQueued = Api.When == Timing::Queued;
  const BlockId Stream =
      streamOf(IsQueued ? Argument(Role::Stream) : Value::of(DefaultStream));
  Step Did = stepAt(*C.At);
  Did.Stream = C.arg(Role::Stream);
  enqueue(Stream);
  for (const bool Writes : {false, true}) {
    const Value &Own = Writes ? To : From;
    if (Blocks[Own.block()].Where != Region::Symbol)
      continue;
    Did.Writes = Writes;
    for (const auto &[Captured, Capture] : Now.Captures)
      if (!IsQueued && Stream == Legacy && Blocks[Captured].IsBlocking &&
          isSure(Capture.first))
        note({{Incident::BlocksCapture, Blocks[Own.block()].Var, Did,
               *Capture.second}});
    useInCopy(Own, Writes ? From : To, Count, Did, Stream);
  }

  Block &Target = Blocks[To.block()];
  if (Target.Where == Region::Device || Target.Where == Region::Managed)
    Target.DeviceWrote = Copied;
  Target.HostWrote = ++Counter;
  // Pinned and device memory are read later, and a graph's memory much later.
  if (Now.Captures.empty() && Api.Does != Operation::Fill &&
      (!IsQueued || isPageable(From) || Target.Where == Region::Symbol))
    Now.Mem.copy(To, From, Count.integer(), &Steps.emplace_back(Did));
  else
    Now.Mem.store(To, Count.integer(), {});
  // The host waits for a download into memory that may be pageable.
  const Region Where = Now.Mem.regionOf(To.block());
  if (Stream && Now.Captures.empty() && Api.Does != Operation::Fill &&
      (!IsQueued || Where < Region::Pinned))
    Now.Streams.finish(Stream);
}

} // namespace cusym::simulation
