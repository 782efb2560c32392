// Chooses what to run, and makes the blocks.
#include "simulation/Machine.h"

using namespace clang;

namespace cusym::simulation {

Machine::Machine(const Facts &F, SimulationOptions Given)
    : Simulation(F, std::move(Given)), Index(F.index()), Ctx(F.context()),
      Unparsed(F, Options.Errors) {
  Variables = findUsers(F, Unparsed);
  for (const Call &C : Index.runtimeCalls()) {
    Operations.insert(static_cast<int>(C.api()->Does));
    RelevantCalls.insert(C.At);
    Relevant.insert(C.At->In);
  }
  addCallers(Relevant, [](const CallEdge &E) { return E.At->In->OnHost; });
  addCallsLeadingTo(RelevantCalls);
  Mattering = Relevant;
  for (const VariableUsers &Own : llvm::make_second_range(Variables))
    Mattering.set_union(Own.Readers);
}

void Machine::run() {
  assert(Entered.empty() && "a simulation runs once");
  runEntries();
  for (const std::unique_ptr<Observer> &Each : Observers)
    Each->onEnd();
  noteUndecided();
}

void Machine::runEntries() {
  OrderMatters = dependsOnOrderOfEvents(F);
  for (const Body *B : Unparsed.holders())
    Index.unfollowed().add(*B, Obstacle::Error, !hasOrderOfItsOwn(*B));
  // With no symbol call, only a variable that starts unset can go wrong.
  if (!Options.OrdinaryMemory && F.symbolCalls().empty() &&
      llvm::none_of(llvm::make_second_range(Variables), [](const auto &Own) {
        return (Own.StartsUnset || Own.IsImported) && !Own.Readers.empty();
      }))
    return;
  if (Options.HasErrors &&
      (Options.Errors.empty() ||
       llvm::any_of(Options.Errors, std::mem_fn(&SourceLocation::isInvalid)))) {
    for (const Body *B : Relevant)
      Index.unfollowed().add(*B, Obstacle::FileHasErrors);
    return;
  }
  SmallVector<const Body *> Entries;
  for (const Body &B : Index.bodies())
    if (B.function() && B.Exported && B.Declared == Side::Host && B.OnHost &&
        Relevant.contains(&B))
      Entries.push_back(&B);
  // Callers go before the functions that they call.
  std::multimap<int, const Body *> Ranked;
  for (const Body *B : std::exchange(Entries, {}))
    Ranked.emplace(B->function()->isMain() ? 0 : 1 + !B->Incoming.empty(), B);
  llvm::append_range(Entries, llvm::make_second_range(Ranked));
  // A function is run by itself only if no caller was seen to get to it.
  for (const Body *Entry : Entries)
    if (!Entered.contains(Entry))
      runEntry(*Entry);
  noteUnreached();
}

void Machine::runEntry(const Body &Entry) {
  const bool IsMain = Entry.function()->isMain();
  Now = State(Memory(Blocks, Globals, Unknowns));
  Now.Device = Value::of(0);
  HasThreads = AreThreadsOrdered = false;
  LastUploads.clear();
  Repeated.clear();
  Frames.clear();
  Frames.emplace_back(&Entry, nullptr, budgetOf(Entry));
  Scopes.assign(1, {});
  Thread = allocate(Region::Handle, nullptr);
  Legacy = allocate(Region::Handle, nullptr);
  OwnStream = allocate(Region::Handle, nullptr);
  Blocks[OwnStream].IsBlocking = true;
  // Before any other entry point, all of this file's own callers may have run.
  for (const auto &[Var, Own] : Variables)
    Now.Variables[Var].IsAnywhere =
        !Own.StartsUnset ||
        (!IsMain && llvm::any_of(Own.Writers, [&](const Body *B) {
          return B == &Entry || (B->function() && B->function()->isMain());
        }));
  if (!IsMain)
    runUnseenCode();
  for (const VarDecl *Var : Index.globals())
    if (const Node *Init = Index.initialiser(Var);
        IsMain && Init && Init->In->OnHost &&
        !Var->hasConstantInitialization()) {
      Entered.insert(Init->In);
      if (Unparsed.of(*Init).isValid())
        runUnseenCode();
      else
        inScope([&] { initialise(globalAt(*Var), Var->getType(), *Init); });
    }
  enter(Entry, {}, {}, nullptr, {});
  if (std::exchange(HasGivenUp, false))
    Unfinished.insert(&Entry);
  assert(Frames.size() == 1 && Scopes.size() == 1 && !Launch && !Thrown &&
         !Deferring && !Loops && !Widened && "a run left something open");
}

State Machine::nowhere() {
  State None(Memory(Blocks, Globals, Unknowns));
  None.IsReached = false;
  return None;
}

BlockId Machine::allocate(Region Where, const Node *Origin, Value Size,
                          bool IsZero) {
  return Now.Mem.add({Where, Origin, nullptr, Size, Counter}, IsZero);
}

std::optional<int64_t> Machine::bytesOf(QualType Type) const {
  return sizeOf(Type->isReferenceType() ? Ctx.VoidPtrTy : Type, Ctx);
}

Value Machine::temporary(QualType Type, const Node *Origin,
                         const VarDecl *Var) {
  const std::optional<int64_t> Size = bytesOf(Type);
  const BlockId Id = allocate(Launch ? Region::Private : Region::Variable,
                              Origin, Size ? Value::of(*Size) : Value());
  Blocks[Id].Var = Var;
  Scopes.back().push_back({Id, Type});
  return Value::at(Id);
}

Value Machine::globalAt(const VarDecl &Var) {
  if (const BlockId Known = Named.lookup(Var.getCanonicalDecl()))
    return Value::at(Known);
  const MemorySpace Space = F.spaceOf(Var);
  const VarDecl *Definition = Var.getDefinition();
  const Node *Init = Definition ? Index.initialiser(Definition) : nullptr;
  constexpr unsigned LargestInitialiser = 200;
  const bool IsPlain = Space == MemorySpace::Host && !isLibrary(Var);
  const bool IsKnown =
      IsPlain && Definition && !Definition->isInvalidDecl() &&
      (!Init || (Definition->hasConstantInitialization() &&
                 Unparsed.of(*Init).isInvalid() &&
                 Init->Last - Init->First < LargestInitialiser));
  const std::optional<int64_t> Size = bytesOf(Var.getType());
  const BlockId Id =
      allocate(IsPlain            ? Region::Variable
               : hasShadow(Space) ? Region::Shadow
                                  : Region::Unknown,
               nullptr, Size ? Value::of(*Size) : Value(), IsKnown);
  Named[Var.getCanonicalDecl()] = Id;
  Blocks[Id].Var = Var.getCanonicalDecl();
  Blocks[Id].Born = 0;
  Blocks[Id].IsConstant = Var.getType().isConstant(Ctx) && IsKnown;
  // The contents that it gets here serve every path, whatever becomes of this.
  if (IsKnown && Init) {
    const bool HadGivenUp = std::exchange(HasGivenUp, false),
               WasReached = std::exchange(Now.IsReached, true);
    Budget *Outer = std::exchange(Frames.back().Steps, &budgetOf(*Init->In));
    if (!attempt(*Init->In,
                 [&] {
                   inScope([&] {
                     initialise(Value::at(Id), Var.getType(), *Init);
                   });
                 }) ||
        HasGivenUp)
      Now.Mem.store(Value::at(Id), std::nullopt, {});
    Frames.back().Steps = Outer;
    HasGivenUp = HadGivenUp;
    Now.IsReached = WasReached;
  }
  Now.Mem.makeInitial(Id);
  return Value::at(Id);
}

Value Machine::addressOf(const VarDecl &Var, const Node &At) {
  if (Var.hasLocalStorage())
    return Frames.back().Addresses.lookup(&Var);
  if (Launch && Variables.contains(Var.getCanonicalDecl()))
    return symbolAt(Var);
  if (Launch) {
    // The toolkit's variables say where a thread is.
    Value Other;
    Other.IsPerThread = isToolkitVariable(Var);
    return Other;
  }
  const Value Own = globalAt(Var);
  return Var.getType()->isReferenceType() ? load(Own, Ctx.VoidPtrTy, At) : Own;
}

Step Machine::stepAt(const Node &At) const {
  Step New{&At};
  for (const Frame &Each : llvm::reverse(Frames))
    if (Each.Site)
      New.Calls.push_back(Each.Site);
  return New;
}

} // namespace cusym::simulation
