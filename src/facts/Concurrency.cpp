#include "cusym/facts/Concurrency.h"
#include "clang/AST/ASTContext.h"
#include "clang/Lex/Preprocessor.h"

using namespace clang;

namespace cusym {

bool accessesAtOnce(const Use &U) {
  return llvm::any_of(U.Ends.Sinks, [](const Sink &End) {
    const std::optional<Call> C = Call::taking(*End.At);
    return End.isHostAccess() || (End.isCopy() && C && C->api() &&
                                  C->api()->When == Timing::Immediate);
  });
}

static const VarDecl *variableOf(const Node *Stream) {
  return Stream ? Stream->core().variable() : nullptr;
}

/// The one place that holds \p Stream, if it is read from such a place.
static std::optional<Cell> homeOf(const Node *Stream) {
  const std::optional<Cell> Where = Stream && Stream->core().expr()->isGLValue()
                                        ? cellOf(Stream->core())
                                        : std::nullopt;
  return Where && covers(Where->Path, Where->Path) == Overlap::Yes
             ? Where
             : std::nullopt;
}

/// Follows some work forwards, out of its body and into callees, until it is
/// waited for.
class Concurrency::Search {
public:
  /// A use of \p Settles, if given, counts as a wait for the uses after it.
  Search(const Concurrency &Owner, ArrayRef<const Work *> All,
         const VarDecl *Settles)
      : Owner(Owner) {
    for (const Use *U :
         Settles ? Owner.F.usesOf(*Settles) : ArrayRef<const Use *>())
      if (accessesAtOnce(*U))
        Accesses.insert(U->Ref);
    for (const Work *W : All)
      addStart(*W->At, W->Stream);
    while (!Open.empty())
      explore(*Open.pop_back_val());
  }

  States Found;

private:
  /// A path's tag says what is unfinished on it. With no flag, it is what was
  /// on entry.
  enum : unsigned { Nothing = 1, OneStream = 2, Unnamed = 4 };

  void addStart(const Node &At, const Node *Stream) {
    const std::optional<Cell> Home = homeOf(Stream);
    const Node *Name = nullptr;
    if (Home) {
      // One node stands for each stream, so that few paths are kept apart.
      const auto [Entry, IsNew] = Names.try_emplace({At.In, *Home}, Stream);
      Name = Entry->second;
      for (const Store &S :
           IsNew ? Owner.F.stores().to(Home->Holder) : ArrayRef<Store>())
        if (covers(S.Target, Home->Path) != Overlap::No)
          Changes.insert({S.At, Name});
    }
    const auto [Start, IsNew] = Starts.try_emplace(&At, Name);
    if (IsNew ||
        (Start->second != Name && std::exchange(Start->second, nullptr)))
      Open.insert(At.In);
  }

  Tag after(const Node &N, Tag T, bool IsEntered) const {
    if (const auto Start = Starts.find(&N); Start != Starts.end()) {
      const bool IsAlone = T.Flags == Nothing || (!T.Flags && !IsEntered) ||
                           T.At == Start->second;
      return Start->second && IsAlone ? Tag{Start->second, OneStream}
                                      : Tag{nullptr, Unnamed};
    }
    if (Changes.contains({&N, T.At}))
      return {nullptr, Unnamed};
    // Only a wait that is seen to cover the work counts, and so no event does.
    const std::optional<Call> C = T.At ? Call::at(N) : std::nullopt;
    const bool Finishes = Owner.Waits.contains(&N) || Accesses.contains(&N) ||
                          (C && C->performs(Operation::Wait) &&
                           homeOf(C->arg(Role::Stream)) == homeOf(T.At));
    return Finishes ? Tag{nullptr, Nothing} : T;
  }

  void note(const Node &N, const Paths &Here, bool IsEntered) {
    auto IsUnfinished = [&](const Paths::Group &G) {
      return G.Mark.Flags != Nothing && (G.Mark.Flags || IsEntered);
    };
    for (const Paths::Group &G :
         llvm::make_filter_range(Here.Groups, IsUnfinished)) {
      Unfinished &Old =
          Found.try_emplace(&N, Unfinished{G.Mark.At}).first->second;
      // On a path with no work, a local stream may not have been made.
      if (Old.Stream != G.Mark.At ||
          (!isa_and_nonnull<ParmVarDecl>(variableOf(Old.Stream)) &&
           !llvm::all_of(Here.Groups, IsUnfinished)))
        Old.Stream = nullptr;
    }
  }

  void explore(const Body &B) {
    const bool IsEntered = Entered.contains(&B);
    const Paths AtExit = Owner.F.execution().general(B).explore(
        {}, [&](const Node &N, Paths &Here) {
          if (N.is<DeclRefExpr, CallExpr, CXXConstructExpr>())
            note(N, Here, IsEntered);
          Here.retag([&](Tag T) { return after(N, T, IsEntered); });
        });
    for (const CallEdge &E : B.Outgoing)
      if (E.isCall() && E.To->OnHost && Found.contains(E.At) &&
          Entered.insert(E.To).second)
        Open.insert(E.To);
    for (const Paths::Group &G : AtExit.Groups)
      for (const CallEdge &E : B.Incoming) {
        if (G.Mark.Flags <= Nothing || !E.isCall() || !E.At->In->OnHost)
          continue;
        const auto *Parameter =
            dyn_cast_or_null<ParmVarDecl>(variableOf(G.Mark.At));
        const std::optional<Call> C = Parameter && E.Kind == CallEdge::Direct
                                          ? Call::at(*E.At)
                                          : std::nullopt;
        addStart(*E.At, C && Parameter->getDeclContext() == B.function()
                            ? C->arg(static_cast<int>(
                                  Parameter->getFunctionScopeIndex()))
                            : nullptr);
      }
  }

  const Concurrency &Owner;
  BodySet Open;
  /// The calls that start the work, each with its stream if that has a name.
  llvm::DenseMap<const Node *, const Node *> Starts;
  std::map<std::pair<const Body *, Cell>, const Node *> Names;
  /// The stores that may give such a name another stream.
  llvm::DenseSet<std::pair<const Node *, const Node *>> Changes;
  llvm::DenseSet<const Node *> Accesses;
  llvm::DenseSet<const Body *> Entered;
};

/// Whether a blocking copy is known to wait for \p Stream.
static bool isWaitedFor(const Node &Stream, const Facts &F) {
  if (Stream.inner().isNull())
    return true;
  const VarDecl *Var = variableOf(&Stream);
  if (!Var || isa<ParmVarDecl>(Var) ||
      F.preprocessor().isMacroDefined(PerThreadStreamMacro))
    return false;
  const ArrayRef<Store> All = F.stores().to(Var);
  return !All.empty() && llvm::all_of(All, [](const Store &S) {
    const std::optional<Call> C = Call::at(*S.At);
    return !S.Target.empty() || S.isNull() ||
           (C && C->performs(Operation::CreateStream));
  });
}

/// Whether kernels may be given the address of \p Var.
static bool hasAddress(const VarDecl &Var, const Facts &F) {
  return llvm::any_of(F.usesOf(Var),
                      [](const Use *U) { return U->Ends.has(Sink::Device); }) ||
         llvm::any_of(F.callsOf(Var), [](const SymbolCall *SC) {
           return !SC->Address.Sinks.empty();
         });
}

void Concurrency::addWork(const Call &C) {
  const bool IsChevrons = C.performs(Operation::ConfigureLaunch);
  if (!IsChevrons &&
      !(C.performs(Operation::Launch) && C.api()->When == Timing::Queued))
    return;
  Work W{IsChevrons ? C.At->Parent : C.At, C.arg(Role::Stream)};
  if (const std::optional<Call> Launch = Call::at(*W.At); Launch && IsChevrons)
    W.Kernel = F.index().bodyOf(Launch->Callee);
  W.IsApart = !W.Stream || !isWaitedFor(*W.Stream, F);
  Queued.push_back(W);
}

BodySet Concurrency::deviceCodeWith(
    llvm::function_ref<bool(const Node &)> Holds) const {
  BodySet Found;
  for (const Body &B : F.index().bodies())
    if (!Queued.empty() && B.OnDevice && B.any(Holds))
      Found.insert(&B);
  addCallers(Found, [](const CallEdge &E) { return E.At->In->OnDevice; });
  return Found;
}

/// Whether \p N reads memory anew each time, and leaves it as it is: a volatile
/// load, or the likes of "atomicOr(p, 0)".
static bool isFreshRead(const Node &N) {
  const std::optional<Call> C = Call::at(N);
  if (!C)
    return N.isCast(CK_LValueToRValue) &&
           N.Children[0]->type().isVolatileQualified();
  return C->Callee && isLibrary(*C->Callee) && C->Args.size() > 1 &&
         C->Args[0]->type()->isPointerType() &&
         literalIndex(*C->Args.back()) == 0 && !N.isDiscarded();
}

static bool isOpenLoop(const Node &N) {
  const auto *For = N.as<ForStmt>();
  return For ? !For->getInc() || !For->getCond() ||
                   N.child(For->getCond())->any(isFreshRead)
             : N.is<WhileStmt, DoStmt>() && N.Children[0]->isRepeated();
}

/// A kernel polls if it loops and makes fresh reads, and the host meanwhile
/// sets a variable that it can so read and does not set itself.
void Concurrency::findPolling() {
  const BodySet Reading = deviceCodeWith(isFreshRead);
  if (Reading.empty())
    return;
  const BodySet Looping = deviceCodeWith(isOpenLoop);
  for (const VarDecl *Var : F.variables()) {
    bool IsSet = false,
         IsSignal = F.context()
                        .getBaseElementType(Var->getType())
                        .isVolatileQualified() ||
                    (!Var->getType()->isArrayType() && hasAddress(*Var, F));
    for (const Node *Ref : F.index().references(Var))
      if (const Node &Part = widestPart(*Ref);
          Ref->In->Declared != Side::Host) {
        IsSet |= accessTo(Part).stores();
        IsSignal |= Part.type().isVolatileQualified() ||
                    (!Var->getType()->isArrayType() &&
                     accessTo(Part).Kind == Access::Borrow);
      }
    if (!IsSignal || IsSet)
      continue;
    std::vector<const Work *> Pollers = workOn(*Var, /*OnlyApart=*/false);
    llvm::erase_if(Pollers, [&](const Work *W) {
      return !Reading.contains(W->Kernel) || !Looping.contains(W->Kernel);
    });
    const States Running = Search(*this, Pollers, nullptr).Found;
    if (llvm::any_of(F.usesOf(*Var),
                     [&](const Use *U) {
                       return Running.contains(U->Ref) &&
                              llvm::any_of(U->Ends.Sinks,
                                           std::mem_fn(&Sink::writes));
                     }) ||
        llvm::any_of(F.callsOf(*Var), [&](const SymbolCall *SC) {
          return SC->isUpload() && Running.contains(SC->C.At);
        }))
      Polling.insert(Running.begin(), Running.end());
  }
}

Concurrency::Concurrency(const Facts &F) : F(F) {
  for (const Call &C : F.index().runtimeCalls()) {
    addWork(C);
    if (C.api() == &runtimeFunction(Operation::Wait) ||
        C.performs(Operation::Reset))
      Waits.insert(C.At);
  }
  for (const SymbolCall &SC : F.symbolCalls())
    if (const Node *Stream =
            SC.Var && SC.isCopy() ? SC.C.arg(Role::Stream) : nullptr)
      Queued.push_back({SC.C.At, Stream, nullptr, SC.Var->getCanonicalDecl(),
                        !isWaitedFor(*Stream, F)});
  for (const Work &W : Queued)
    if (W.IsApart)
      Queuing.insert(W.At);
  addCallsLeadingTo(Queuing);
  UsesPointers = deviceCodeWith([](const Node &N) {
    return N.isCast(CK_LValueToRValue) && N.type()->isPointerType();
  });
  // A call waits if its callee always does.
  for (std::vector Open(Waits.begin(), Waits.end()); !Open.empty();) {
    const Node *Wait = Open.back();
    Open.pop_back();
    if (!Queued.empty() && !Wait->In->Incoming.empty() && !F.isAvoidable(*Wait))
      for (const Call &C : Wait->In->callers())
        if (Waits.insert(C.At).second)
          Open.push_back(C.At);
  }

  findPolling();
  findThreads();
}

static bool startsThread(const Node &N) {
  const std::optional<Call> C = Call::at(N);
  return C && (C->startsThread() || C->performs(Operation::CallBack));
}

void Concurrency::findThreads() {
  BodySet Others;
  bool IsKnown = true;
  for (const Body &B : F.index().bodies())
    if (B.OnHost)
      B.each([&](const Node &N) {
        if (!startsThread(N))
          return;
        bool IsNamed = false;
        for (const CallEdge &E : B.Outgoing)
          if (N.contains(*E.At) &&
              (E.Kind == CallEdge::Functor || E.Kind == CallEdge::Value)) {
            Others.insert(E.To);
            IsNamed = true;
          }
        IsKnown &= IsNamed;
      });
  addCallees(Others, [](const CallEdge &) { return true; });
  if (IsKnown && llvm::none_of(Others, [&](const Body *B) {
        return B->any(
            [&](const Node &N) { return F.index().isIndirectCall(N); });
      }))
    Threaded = std::move(Others);
}

std::vector<const Concurrency::Work *>
Concurrency::workOn(const VarDecl &Var, bool OnlyApart) const {
  if (OnlyApart && Queuing.empty())
    return {};
  BodySet Users;
  for (const Node *Ref : F.index().references(&Var))
    if (Ref->In->Declared != Side::Host)
      Users.insert(Ref->In);
  addCallers(Users, [](const CallEdge &E) {
    return E.At->In->Declared != Side::Host;
  });
  // Any kernel that has pointers may be given the variable's address.
  const bool HasAddress = hasAddress(Var, F);
  std::vector<const Work *> Found;
  for (const Work &W : Queued)
    if ((W.IsApart || !OnlyApart) &&
        (W.Var ? W.Var == &Var
               : !W.Kernel || (HasAddress && UsesPointers.contains(W.Kernel)) ||
                     Users.contains(W.Kernel)))
      Found.push_back(&W);
  return Found;
}

std::optional<Concurrency::Unfinished>
Concurrency::overtakenAt(const Use &U) const {
  const auto [Entry, IsNew] = Overtaken.try_emplace(U.Var);
  if (IsNew)
    Entry->second =
        Search(*this, workOn(*U.Var, /*OnlyApart=*/true), U.Var).Found;
  const auto It = Entry->second.find(U.Ref);
  return It != Entry->second.end() && accessesAtOnce(U)
             ? std::optional(It->second)
             : std::nullopt;
}

bool Concurrency::isExclusive(const VarDecl &Var) const {
  const auto [Entry, IsNew] = Exclusive.try_emplace(&Var);
  if (IsNew)
    Entry->second =
        Threaded &&
        llvm::none_of(F.index().references(&Var),
                      [&](const Node *Ref) {
                        return Ref->In->OnHost && Threaded->contains(Ref->In);
                      }) &&
        (F.spaceOf(Var) == MemorySpace::Constant ||
         workOn(Var, /*OnlyApart=*/true).empty());
  return Entry->second;
}

} // namespace cusym
