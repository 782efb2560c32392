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

/// Follows some work forwards, out of its body and into callees, until it is
/// waited for.
class Concurrency::Search {
public:
  /// A use of \p Settles, if given, counts as a wait for the uses after it.
  Search(const Concurrency &Owner, ArrayRef<const Work *> All,
         const VarDecl *Settles)
      : Owner(Owner), Settles(Settles) {
    std::deque<const Body *> Open;
    llvm::DenseMap<std::pair<const Body *, const VarDecl *>, const Node *>
        Named;
    for (const Work *W : All) {
      const VarDecl *Var = variableOf(W->Stream);
      // One node stands for each stream, so that few paths are kept apart.
      const auto [Entry, IsNew] =
          Named.try_emplace({W->At->In, Var}, W->Stream);
      Starts[W->At] = Var ? Entry->second : nullptr;
      if (IsNew)
        Open.push_back(W->At->In);
    }
    for (; !Open.empty(); Open.pop_front()) {
      const Body &B = *Open.front();
      const bool Leaves = explore(B, Open);
      for (const CallEdge &E : B.Incoming)
        if (Leaves && E.isCall() && E.At->In->OnHost &&
            Starts.try_emplace(E.At).second &&
            !llvm::is_contained(llvm::drop_begin(Open), E.At->In))
          Open.push_back(E.At->In);
    }
  }

  States Found;

private:
  /// A path's tag says what is unfinished on it. With no flag, it is what was
  /// on entry.
  enum : unsigned { Nothing = 1, OneStream = 2, Unnamed = 4 };

  Tag after(const Node &N, Tag T, bool IsEntered) const {
    if (const auto Start = Starts.find(&N); Start != Starts.end()) {
      const bool IsAlone = T.Flags == Nothing || (!T.Flags && !IsEntered) ||
                           T.At == Start->second;
      return Start->second && IsAlone ? Tag{Start->second, OneStream}
                                      : Tag{nullptr, Unnamed};
    }
    const std::optional<Call> C =
        Owner.Waits.contains(&N) ? Call::at(N) : std::nullopt;
    const VarDecl *Awaited = C ? variableOf(C->arg(Role::Stream)) : nullptr;
    const bool Finishes = C ? !Awaited || !T.At || Awaited == variableOf(T.At)
                            : Accesses.contains(&N);
    return Finishes ? Tag{nullptr, Nothing} : T;
  }

  /// Returns whether work that \p B starts may outlast it.
  bool explore(const Body &B, std::deque<const Body *> &Open) {
    if (Settles && Accesses.empty())
      for (const Use *U : Owner.F.usesOf(*Settles))
        if (accessesAtOnce(*U))
          Accesses.insert(U->Ref);
    const bool IsEntered = Entered.contains(&B);
    const Paths AtExit = Owner.F.execution().general(B).explore(
        {}, [&](const Node &N, Paths &Here) {
          for (const Paths::Group &G : Here.Groups)
            if (G.Mark.Flags != Nothing && (G.Mark.Flags || IsEntered) &&
                N.is<DeclRefExpr, CallExpr, CXXConstructExpr>())
              if (Unfinished &Old = Found.try_emplace(&N, Unfinished{G.Mark.At})
                                        .first->second;
                  Old.Stream != G.Mark.At)
                Old.Stream = nullptr;
          Here.retag([&](Tag T) { return after(N, T, IsEntered); });
        });
    for (const CallEdge &E : B.Outgoing)
      if (E.isCall() && E.To->OnHost && Found.contains(E.At) &&
          Entered.insert(E.To).second)
        Open.push_back(E.To);
    return llvm::any_of(AtExit.Groups, [](const Paths::Group &G) {
      return G.Mark.Flags > Nothing;
    });
  }

  const Concurrency &Owner;
  const VarDecl *Settles;
  /// The calls that start the work, each with its stream if that has a name.
  llvm::DenseMap<const Node *, const Node *> Starts;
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

/// Whether the device's reference \p Ref decides when a loop ends, and is read
/// anew each time.
static bool isPoll(const Node *Ref) {
  const Node &Part = widestPart(*Ref);
  const bool IsAtomic =
      Part.outer().Parent && Part.outer().Parent->operandOf(UO_AddrOf);
  if (Ref->In->Declared == Side::Host ||
      !(IsAtomic || Part.type().isVolatileQualified()) ||
      accessTo(Part).stores())
    return false;
  const Node *Test = Ref;
  while (Test->parentAs<Expr>())
    Test = Test->Parent;
  // An atomic function that tests nothing only counts, and one in an `if` takes
  // a ticket.
  if (Test->isDiscarded() || (IsAtomic && !Test->isRepeated()))
    return false;
  for (; Test; Test = Test->Parent)
    if (const auto *For = Test->parentAs<ForStmt>();
        Test->isRepeated() &&
        (!For || !For->getCond() || For->getCond() == Test->S))
      return true;
  return false;
}

Concurrency::Concurrency(const Facts &F) : F(F) {
  for (const Call &C : F.index().runtimeCalls()) {
    addWork(C);
    if (C.performs(Operation::Wait) || C.performs(Operation::Reset))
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
  for (const Body &B : F.index().bodies())
    if (!Queued.empty() && B.OnDevice && B.any([](const Node &N) {
          return N.isCast(CK_LValueToRValue) && N.type()->isPointerType();
        }))
      UsesPointers.insert(&B);
  addCallers(UsesPointers,
             [](const CallEdge &E) { return E.At->In->OnDevice; });
  // A call waits if its callee always does.
  for (std::vector Open(Waits.begin(), Waits.end()); !Open.empty();) {
    const Node *Wait = Open.back();
    Open.pop_back();
    if (!Queuing.empty() && !F.isAvoidable(*Wait))
      for (const Call &C : Wait->In->callers())
        if (Waits.insert(C.At).second)
          Open.push_back(C.At);
  }

  std::vector<const Work *> Pollers;
  for (const VarDecl *Var : F.variables())
    if (llvm::any_of(F.index().references(Var), isPoll) &&
        llvm::any_of(F.usesOf(*Var), [](const Use *U) {
          return llvm::any_of(U->Ends.Sinks, std::mem_fn(&Sink::writes));
        }))
      llvm::append_range(Pollers, workOn(*Var, /*OnlyApart=*/false));
  Polling = Search(*this, Pollers, nullptr).Found;

  findThreads();
}

static bool startsThread(const Node &N) {
  const std::optional<Call> C = Call::at(N);
  return C &&
         (C->has(Trait::StartsThread) || C->performs(Operation::CallBack) ||
          (!C->Args.empty() && !C->isIdentity() &&
           (N.is<CXXConstructExpr>() || C->has(Trait::Emplaces)) &&
           hasTrait(N.type(), Trait::StartsThread) &&
           !hasTrait(C->Args[0]->type(), Trait::StartsThread)));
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
  const bool HasAddress =
      llvm::any_of(F.usesOf(Var),
                   [](const Use *U) { return U->Ends.has(Sink::Device); }) ||
      llvm::any_of(F.callsOf(Var), [](const SymbolCall *SC) {
        return !SC->Address.Sinks.empty();
      });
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
