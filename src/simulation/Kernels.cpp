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
         !Launch->IsDoubtful && !uses(Operation::GetDevice);
}

Value Machine::deferNeeds(const Value &Address,
                          llvm::function_ref<Value()> Compute) {
  const Block &Own = Blocks[Address.block()];
  if (!Launch || Own.Where != Region::Private || !Own.Var ||
      !Own.Var->getType()->isArithmeticType())
    return Compute();
  Needs Met;
  const llvm::SaveAndRestore Collecting(Deferring, &Met);
  Value V = Compute();
  if (!Met.empty())
    V.Deferred = &DeferredNeeds.emplace_back(std::move(Met));
  return V;
}

/// Notes that the kernel uses \p V, if that is from a variable with no value.
void Machine::need(const Value &V, Need How) {
  if (!V.Lacks || !Launch || Now.Path.Doubt)
    return;
  const VarDecl &Var = *V.Lacks;
  // A table that has no entries needs no value.
  if (Now.Path.MayBeEmpty &&
      (How == Need::AsPointer || Var.getType()->isArrayType()))
    return;
  if (Deferring && How != Need::AsPointer) {
    if (llvm::none_of(*Deferring, [&](const auto &Old) {
          return Old.first.Lacks == &Var && Old.second == How;
        }))
      Deferring->emplace_back(V, How);
    return;
  }
  announce(&Observer::onUnsetUse, V, How);
}

void Machine::touchOnDevice(const Value &Address, std::optional<int64_t> Size,
                            bool Writes, const Node &At) {
  need(Address, Need::AsPointer);
  const BlockId Id = Address.block();
  if (Id)
    announce(&Observer::onKernelAccess,
             Observer::Access{Address, Size, Writes, At});
  if (Blocks[Id].Where != Region::Symbol || Now.Path.Doubt)
    return;
  Step Did = Launch->Did;
  Did.Inside = &At;
  Did.Writes = Writes;
  // A fresh read in a test or a loop waits for just such a change.
  const std::optional<Call> C = Call::taking(At);
  const bool IsFresh =
      At.type().isVolatileQualified() || (C && Writes && !C->At->isDiscarded());
  const Extent Bytes{Address.offset(), Size.value_or(1)};
  if (!(IsFresh && (Testing || Loops)) &&
      llvm::none_of(KernelUses, [&](const MemoryAccess &Old) {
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

/// Takes the extents of the next launch from the arguments of \p C.
void Machine::setExtents(const Call &C, ArrayRef<Value> Given) {
  SmallVector<Value, 2> Shapes;
  for (const auto &[Argument, Own] : llvm::zip(C.Args, Given))
    if (isExtents(Argument->type()))
      Shapes.push_back(Own);
  Shapes.resize(2);
  for (const int Level : {0, 1})
    for (const int Axis : {0, 1, 2}) {
      const Range Any{1, INT64_MAX},
          Within = Any.meet(Now.Mem.numbers().rangeOf(
                                Now.Mem.load(Shapes[Level].moved(4 * Axis), 4)))
                       .value_or(Any);
      Extents[Level][Axis] = unknown(Within);
      Position[Level][Axis] =
          unknown({0, Within.High - (Within.High < INT64_MAX)});
    }
}

Value Machine::valueOf(Coordinate Which) {
  Value V = (Which.IsExtent ? Extents : Position)[Which.IsInBlock][Which.Axis];
  V.IsPerThread = true;
  return V;
}

/// Gives \p Var, on the current device, the value that it must have there.
void Machine::recallValue(const VarDecl &Var) {
  const VariableUsers &Users = Variables.find(&Var)->second;
  const Settings &Own = Now.Variables[&Var];
  const Value Here = symbolAt(Var);
  const Expr *Init = Var.getAnyInitializer();
  // A number that nothing writes keeps its first value.
  if (Expr::EvalResult First;
      Init && Users.Writers.empty() && !Users.IsExposed &&
      Var.getType()->isIntegralOrEnumerationType() &&
      !Init->isValueDependent() && Init->EvaluateAsInt(First, Ctx))
    Now.Mem.store(Here, bytesOf(Var.getType()),
                  Value::of(First.Val.getInt().extOrTrunc(64).getSExtValue()));
  // A kernel is meant for the one device that has a value at all.
  if (Own.IsAnywhere || Own.Devices.size() != 1 || device() >= 0 ||
      Own.Devices[0] == device() || isUnset(Var))
    return;
  if (const auto There = Symbols.find({&Var, Own.Devices[0]});
      There != Symbols.end())
    Now.Mem.copy(Here, Value::at(There->second),
                 Blocks[There->second].Size.integer());
}

/// Whether \p N is a loop that goes on until other code changes some memory.
static bool spins(const Node &N, const Facts &F) {
  if (!N.is<WhileStmt, DoStmt, ForStmt>())
    return false;
  const bool IsDo = N.is<DoStmt>(),
             Counts = N.is<ForStmt>() && N.as<ForStmt>()->getInc();
  const Node &Work = IsDo ? *N.Children.front() : *N.Children.back();
  if (IsDo && F.constant(*N.Children.back()) == 0)
    return false;
  return N.any([&](const Node &Part) {
    const bool IsInHead = !Work.contains(Part);
    if (Counts && !IsInHead)
      return false;
    if (Part.isCast(CK_LValueToRValue))
      return Part.Children[0]->type().isVolatileQualified();
    // An atomic operation or, in the test, the user's own function for one.
    const std::optional<Call> C = Call::at(Part);
    const bool IsOfLibrary = C && C->Callee && isLibrary(*C->Callee);
    return C && !Part.isDiscarded() && (IsOfLibrary || (IsInHead && !Counts)) &&
           ((C->Object && IsOfLibrary) ||
            llvm::any_of(C->Args, [](const Node *Each) {
              return Each->type()->isPointerType();
            }));
  });
}

bool Machine::waitsForMemory(const Body &Kernel) {
  const auto [Entry, IsNew] = Waits.try_emplace(&Kernel);
  if (IsNew) {
    BodySet Run;
    Run.insert(&Kernel);
    addCallees(Run, std::mem_fn(&CallEdge::isCall));
    Entry->second = llvm::any_of(Run, [&](const Body *B) {
      return B->any([&](const Node &N) { return spins(N, F); });
    });
  }
  return Entry->second;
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
      announce(&Observer::onLaunch, *Var, device());
    }
  KernelLaunch Running{Did,
                       {},
                       Now.Path.Doubt,
                       Now.Path.Doubt || Widened ||
                           (Thrown && Thrown->IsReached)};
  const std::optional<Call> C = Call::at(*Did.At);
  for (const auto &[I, Each] : llvm::enumerate(Arguments)) {
    const QualType Type =
        Kernel ? Kernel->function()->getParamDecl(I)->getType() : Ctx.VoidPtrTy;
    const Node *Argument = C && Did.At->is<CUDAKernelCallExpr>()
                               ? C->arg(static_cast<int>(I))
                               : nullptr;
    if (Type->isReferenceType())
      Running.Passed.emplace_back(Argument, Each.block());
    else if (Each.block())
      Now.Mem.setRegion(Each.block(), Region::Private);
    for (const auto &[Offset, Cell] :
         Now.Mem.cellsIn(Each, bytesOf(Type).value_or(0))) {
      Running.Passed.emplace_back(Argument, Cell.Holds.block());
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
    Now.Path = {};
    Loops = OpenLoops = Widened = Testing = 0;
    Launch = &Running;
    LaunchStream = Stream;
    // Another thread may have got to its store first.
    for (const auto &[Var, Own] : Variables) {
      if (Own.Readers.contains(Kernel))
        recallValue(*Var);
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
  // Such a kernel may wait for any other stream, or for the host.
  if (Kernel && OrderMatters && waitsForMemory(*Kernel)) {
    KernelUses.clear();
    Now.Streams.finishAll();
    Now.MayHoldStream = true;
  }
  for (const MemoryAccess &Each : KernelUses)
    submit(Uses.emplace_back(Each), Stream, /*KeepsOrder=*/true);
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
  Values Given;
  for (const Node *Each :
       Setup ? ArrayRef(Setup->Args) : ArrayRef<const Node *>())
    Given.push_back(evaluate(*Each));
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
  setExtents(Setup.value_or(Call()), Given);
  runKernel(Kernel, Arguments, Did, Named ? streamOf(Given.back()) : 0);
}

void Machine::launchByRuntime(const Call &C, ArrayRef<Value> Given) {
  const RuntimeFunction &Api = *C.api();
  auto Argument = [&](Role R) {
    return Api.has(R) ? Given[Api.position(R)] : Value();
  };
  if (Api.has(Role::Graph)) {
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
  setExtents(C, Given);
  runKernel(Kernel, Arguments, Did, streamOf(Argument(Role::Stream)));
}

} // namespace cusym::simulation
