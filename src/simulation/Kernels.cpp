// Launches. A kernel is run as one thread whose position is unknown, on a copy
// of the state, for what it needs and what it touches.
#include "simulation/Machine.h"

using namespace clang;

namespace cusym::simulation {

bool Machine::isUnset(const VarDecl &Var) {
  const Settings &Own = Now.Variables[&Var];
  if (!Own.mayBeSetOn(device()))
    return true;
  // A device that is chosen only after the upload is not meant to be the first.
  return !Own.IsAnywhere && Own.Upload && Own.WasByDefault &&
         Own.Devices.size() == 1 && device() < 0 && Now.Choice &&
         !IsLaunchDoubtful && !uses(Operation::GetDevice);
}

/// Notes that the kernel uses \p V, if that is from a variable with no value.
void Machine::need(const Value &V, Need How) {
  if (!V.Lacks || !Launch || Now.Doubt)
    return;
  const VarDecl &Var = *V.Lacks;
  const Settings &Own = Now.Variables[&Var];
  // Any other variable may be a counter, or a flag that starts clear.
  if (How != Need::AsPointer && F.spaceOf(Var) != MemorySpace::Constant &&
      !(Own.Upload && Variables.find(&Var)->second.DeviceWriters.empty()))
    return;
  if (!Own.Upload && (Own.Reset || !Own.Devices.empty()))
    return;
  const bool IsReset = Own.Reset && Own.UploadedOn == device();
  Candidate New{{!Own.Upload ? Incident::Unset
                 : IsReset   ? Incident::AfterReset
                             : Incident::OtherDevice,
                 &Var, *Launch, Own.Upload ? *Own.Upload : Step(),
                 IsReset ? Own.Reset : Now.Choice}};
  New.What.Now.Inside = V.From;
  New.What.IsFollowed = How == Need::AsPointer;
  New.What.First = IsReset ? 0 : Own.UploadedOn;
  New.What.Second = std::max<int64_t>(device(), -1);
  New.IsWeak = How == Need::AsTerm && Var.getType()->isScalarType();
  New.IsDoubtful = IsLaunchDoubtful;
  New.AsksOthers = Now.HasRunUnseenCode;
  // A stronger use of the same variable takes the place of a weak one.
  for (Candidate &Old : Found)
    if (Old.What.Var == &Var && Old.What.Kind == New.What.Kind &&
        Old.What.Now.At == Launch->At) {
      Old.IsWeak &= New.IsWeak;
      Old.What.IsFollowed |= New.What.IsFollowed;
    }
  note(New);
}

void Machine::useHostAddress(Incident::KindTy Kind, const Value &V,
                             const Node &At) {
  const Block &Own = Blocks[V.block()];
  const VarDecl *Var = nullptr;
  for (const Usage &Each : llvm::reverse(Uses))
    if (V.Via && Each.Did.At == V.Via->At && Each.Did.Calls == V.Via->Calls &&
        !Var && Blocks[Each.Block].Where == Region::Symbol)
      Var = Each.Var;
  if (Now.Doubt || (!Var && (!Options.OrdinaryMemory || HostDoubt > Own.Born)))
    return;
  Incident What{Kind,
                Var,
                *Launch,
                V.Via ? *V.Via : Step(),
                V.block() ? Own.Origin : V.From,
                Own.Where};
  What.Now.Inside = &At;
  What.Memory = Own.Var;
  for (const auto &[Argument, Id] : Passed)
    if (Id == V.block() && !V.Via && !What.Argument)
      What.Argument = Argument;
  note({What});
}

void Machine::touchOnDevice(const Value &Address, std::optional<int64_t> Size,
                            bool Writes, const Node &At) {
  need(Address, Need::AsPointer);
  const BlockId Id = Address.block();
  if (Id && isPageable(Address))
    useHostAddress(Incident::HostPointer, Address, At);
  if (Blocks[Id].Where != Region::Symbol || Now.Doubt)
    return;
  Step Did = *Launch;
  Did.Inside = &At;
  Did.Writes = Writes;
  checkDeviceOf(Address, Did);
  // A fresh read in a test or a loop waits for just such a change.
  const std::optional<Call> C = Call::taking(At);
  const bool IsFresh =
      At.type().isVolatileQualified() || (C && Writes && !C->At->isDiscarded());
  const Extent Bytes{Address.offset(), Size.value_or(1)};
  if (!(IsFresh && (Testing || Loops)) &&
      llvm::none_of(KernelUses, [&](const Usage &Old) {
        return Old.Block == Id && Old.Did.Writes == Writes &&
               (Old.Bytes.Offset == Bytes.Offset || KernelUses.size() > 16);
      }))
    KernelUses.push_back({Did, Blocks[Id].Var, Id, Bytes});
}

/// Gives up what \p Kernel may have changed; with none, what any kernel may.
void Machine::afterKernel(const Body *Kernel) {
  for (const auto &[Var, Own] : Variables) {
    if (Kernel ? !Own.DeviceWriters.contains(Kernel)
               : llvm::none_of(Own.DeviceWriters, [](const Body *B) {
                   return B->Declared != Side::Host && B->Live;
                 }))
      continue;
    const Value Address = symbolAt(*Var);
    Now.Mem.store(Address, std::nullopt, {});
    Blocks[Address.block()].DeviceWrote = ++Counter;
    markSet(*Var, device());
    Now.Variables[Var].IsAnywhere |= !Kernel;
  }
  Now.Mem.forget([&](BlockId Id) {
    const Region Where = Now.Mem.regionOf(Id);
    return (Where >= Region::Managed && Where <= Region::Device) ||
           (Where == Region::Symbol && LookUps.contains(Id) &&
            F.spaceOf(*Blocks[Id].Var) == MemorySpace::Device) ||
           (Where == Region::Pinned && Blocks[Id].DeviceWrote);
  });
}

void Machine::runKernel(const Body *Kernel, ArrayRef<Value> Arguments,
                        const Step &Did, BlockId Stream) {
  enqueue(Stream);
  bool Matters = Options.OrdinaryMemory || !LookUps.empty();
  for (const auto &[Var, Own] : Variables)
    if (!Kernel || Own.Readers.contains(Kernel)) {
      Matters = true;
      if (Kernel && Own.IsImported && Now.Variables[Var].Devices.empty())
        passOver(*Did.At, Obstacle::OrderOfFiles);
      UsedByName.insert(symbolAt(*Var).block());
      if (Now.Variables[Var].mayBeSetOn(device()))
        ReadWhenSet.insert(Var);
    }
  Passed.clear();
  const std::optional<Call> C = Call::at(*Did.At);
  for (const auto &[I, Each] : llvm::enumerate(Arguments)) {
    const QualType Type =
        Kernel ? Kernel->function()->getParamDecl(I)->getType() : Ctx.VoidPtrTy;
    const Node *Argument = C && Did.At->is<CUDAKernelCallExpr>()
                               ? C->arg(static_cast<int>(I))
                               : nullptr;
    if (Type->isReferenceType())
      Passed.emplace_back(Argument, Each.block());
    else if (Each.block())
      Now.Mem.setRegion(Each.block(), Region::Private);
    for (const auto &[Offset, Cell] :
         Now.Mem.cellsIn(Each, bytesOf(Type).value_or(0))) {
      Passed.emplace_back(Argument, Cell.Holds.block());
      if (!Type->isPointerType() || !Type->getPointeeType().isConstQualified())
        Blocks[Cell.Holds.block()].DeviceWrote = ++Counter;
    }
  }
  KernelUses.clear();
  if (Kernel && Matters && !Now.Captures.empty())
    passOver(*Did.At, Obstacle::Graph);
  if (Kernel && Matters && Now.Captures.empty() && tick(Now.size() / 8)) {
    const State Before = Now;
    const auto Outer = std::tuple(Loops, OpenLoops, Widened, Testing);
    HostDoubt = std::exchange(Now.Doubt, 0);
    IsLaunchDoubtful = HostDoubt || Widened;
    Loops = OpenLoops = Widened = Testing = 0;
    Launch = &Did;
    // Another thread may have got to its store first.
    for (const auto &[Var, Own] : Variables) {
      Now.Variables[Var].IsAnywhere |= Own.DeviceWriters.contains(Kernel);
      if (Own.Storers.contains(Kernel))
        Now.Mem.store(symbolAt(*Var), std::nullopt, {});
    }
    if (mayEnter(Kernel->function(), *Did.At))
      attempt(*Kernel, [&] {
        inScope([&] { enter(*Kernel, {}, Arguments, nullptr, {}); });
      });
    Launch = nullptr;
    std::tie(Loops, OpenLoops, Widened, Testing) = Outer;
    Now = Before;
  }
  for (const Usage &Each : KernelUses) {
    Usage &Use = Uses.emplace_back(Each);
    std::tie(Use.Thread, Use.Lock) = std::tie(Thread, Now.Lock);
    checkThreads(Use);
    if (Stream) {
      checkOrder(Use, Stream);
      open(Now.Streams, Use, Stream);
    }
  }
  afterKernel(Kernel);
}

static const Body *kernelOf(const Value &Function, size_t Arguments,
                            const CodeIndex &Index) {
  const Body *Kernel =
      Function.Kind == Value::Function
          ? Index.bodyOf(cast_or_null<FunctionDecl>(Function.Names))
          : nullptr;
  return Kernel && Kernel->function()->getNumParams() >= Arguments ? Kernel
                                                                   : nullptr;
}

void Machine::launch(const Call &C) {
  const Node *Shape = C.At->child(C.At->as<CUDAKernelCallExpr>()->getConfig());
  const std::optional<Call> Setup = Shape ? Call::at(*Shape) : std::nullopt;
  const Value Function = evaluate(*C.At->Children[0]);
  const Node *Named = Setup ? Setup->arg(Role::Stream) : nullptr;
  Value Stream;
  for (const Node *Each :
       Setup ? ArrayRef(Setup->Args) : ArrayRef<const Node *>())
    Stream = evaluate(*Each);
  const Values Arguments = pass(C, C.Callee);
  if (Launch || !Now.IsReached)
    return passOver(*C.At, Obstacle::DeviceLaunch);
  Step Did = stepAt(*C.At);
  Did.Stream = Named;
  const Body *Kernel = kernelOf(Function, Arguments.size(), Index);
  if (!Kernel)
    passOver(*C.At, C.Callee ? Obstacle::OtherFile : Obstacle::UnknownCallee);
  // Another file's kernel may write a variable that it shares.
  if (!Kernel && Ctx.getLangOpts().GPURelocatableDeviceCode)
    runUnseenCode();
  runKernel(Kernel, Arguments, Did, Named ? streamOf(Stream) : 0);
}

void Machine::launchByRuntime(const Call &C, ArrayRef<Value> Given) {
  const RuntimeFunction &Api = *C.api();
  auto Argument = [&](Role R) {
    return Api.has(R) ? Given[Api.position(R)] : Value();
  };
  if (Api.has(Role::Graph)) {
    launchGraph(Argument(Role::Graph), *C.At);
    Now.Streams.finishAll();
    Now.Mem.forgetLost();
    return runKernel(nullptr, {}, stepAt(*C.At), 0);
  }
  const Body *Kernel = Api.has(Role::KernelArguments)
                           ? kernelOf(Argument(Role::Kernel), 0, Index)
                           : nullptr;
  if (!Kernel)
    passOver(*C.At, Obstacle::UnknownCallee);
  Values Arguments;
  for (const ParmVarDecl *Parameter :
       Kernel ? Kernel->function()->parameters() : ArrayRef<ParmVarDecl *>()) {
    const Value Slot = Argument(Role::KernelArguments)
                           .moved(8 * static_cast<int64_t>(Arguments.size()));
    Arguments.push_back(temporary(Parameter->getType(), nullptr));
    Now.Mem.copy(Arguments.back(), Now.Mem.load(Slot, 8),
                 bytesOf(Parameter->getType()));
    if (Parameter->getType()->isReferenceType())
      Arguments.back() = {};
  }
  for (const Value &Each : Kernel ? ArrayRef<Value>() : Given)
    Now.Mem.lose(Each);
  Step Did = stepAt(*C.At);
  Did.Stream = C.arg(Role::Stream);
  runKernel(Kernel, Arguments, Did, streamOf(Argument(Role::Stream)));
}

} // namespace cusym::simulation
