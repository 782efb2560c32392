// Finds the invocations of each body, from the host's entry points down.
#include "cusym/facts/Execution.h"
#include "clang/AST/ASTContext.h"

using namespace clang;

namespace cusym {

const Execution::Shared &Execution::shared(const Body &B) const {
  const auto [Entry, IsNew] = Bodies.try_emplace(&B, B, Index);
  Shared &Result = Entry->second;
  const ControlFlow &Flow = Result.Flow;
  if (!IsNew || !Flow.isExact())
    return Result;
  B.each([&](const Node &N) {
    const VarDecl *Var = N.variable();
    // Anything may change a global, and a local reference is another's name.
    if (!holderAt(N) || (Var && !Var->hasLocalStorage()) ||
        (Var && Var->isLocalVarDecl() && Var->getType()->isReferenceType()))
      return;
    unsigned &Last = Result.Holders[holderAt(N)].LastUse;
    Last = std::max(Last, Flow.position(N));
    // A local that is computed from this one may be worked out again.
    const Node *Top = &N;
    while (!Top->Initialises && Top->parentAs<Expr>())
      Top = Top->Parent;
    if (const auto *Derived = dyn_cast_or_null<VarDecl>(Top->Initialises);
        Derived && !Index.references(Derived).empty())
      Last = std::max(Last, Flow.position(*Index.references(Derived).back()));
  });
  if (isa<CXXConstructorDecl>(B.Owner))
    Result.Holders.try_emplace(B.Owner->getCanonicalDecl());
  for (auto &[Holder, Own] : Result.Holders) {
    const auto *Var = dyn_cast<VarDecl>(Holder);
    const Node *Declaration = Var ? Index.declaration(Var) : nullptr;
    Own.LastUse =
        Declaration && Declaration->In == &B
            ? Flow.withLoops({Flow.position(*Declaration), Own.LastUse}).Last
            : ~0U;
    for (const Store &S : Changes.to(Holder))
      if (S.Kind == Store::Escapes ||
          (S.Kind != Store::Initialises && !Flow.isStep(*S.At)))
        Own.Lost.push_back(S.Target);
      else if (S.Kind != Store::Returns)
        Result.StoresAt[S.At].emplace_back(Holder, &S);
  }
  return Result;
}

const Invocation &Execution::invoke(const Body &B,
                                    const Constants &Entry) const {
  // Recursion, or calls that double at each level, would never end.
  constexpr size_t MostInvocations = 128;
  std::map<Constants, Invocation> &All = RunsOf[&B].All;
  if (!Entry.empty() && All.size() >= MostInvocations && !All.count(Entry)) {
    Index.unfollowed().add(B, Obstacle::TooManyValues);
    return general(B);
  }
  return All.try_emplace(Entry, *this, B, Entry).first->second;
}

const Invocation &Execution::given(const Body &B,
                                   ArrayRef<KnownArgument> Arguments) const {
  Constants Entry;
  for (const auto &[Position, Value] : Arguments)
    Entry[{B.function()->getParamDecl(Position), {}}] = Range::of(Value);
  return invoke(B, Entry);
}

ArrayRef<FarCall> Execution::farCalls(const Body &B) const {
  return B.IsCalledFromAfar
             ? ArrayRef(Others.usesOf(*B.Owner, FarUses::HostCalls)->Calls)
             : ArrayRef<FarCall>();
}

static bool isFromHost(const CallEdge &E) {
  // A lambda that is called by name runs only there.
  const bool IsOnlyMade =
      E.At->is<LambdaExpr>() && E.To->Incoming[0].Kind == CallEdge::Direct;
  return E.At->In->OnHost && !IsOnlyMade && staysOnHost(E);
}

bool Execution::isEntryPoint(const Body &B) const {
  // With no call in sight, a library or another configuration makes it.
  return B.OnHost && B.Declared == Side::Host &&
         (B.Exported || llvm::none_of(B.Incoming, [&](const CallEdge &E) {
            return E.At->In != &B && isFromHost(E);
          }));
}

void Execution::settle(const Body &B) const {
  BodySet Open;
  Open.insert(&B);
  addCallers(Open, [&](const CallEdge &E) {
    return isFromHost(E) && !RunsOf[E.At->In].IsSettled;
  });
  std::deque<const Invocation *> Work;
  auto Add = [&](const Invocation &Run, const Node *At) {
    Runs &Of = RunsOf[&Run.body()];
    if (Of.OnHost.empty())
      Of.HostCall = At;
    if (Of.OnHost.insert(&Run))
      Work.push_back(&Run);
  };
  auto Follow = [&](const CallEdge &E, const Invocation &From) {
    if (!From.leadsHostTo(*E.At))
      return;
    const std::optional<Call> C =
        E.Kind == CallEdge::Direct ? Call::at(*E.At) : std::nullopt;
    Add(C ? From.enter(*C, *E.To) : general(*E.To), E.At);
  };
  for (const Body *Each : Open) {
    if (isEntryPoint(*Each))
      Add(general(*Each), nullptr);
    for (const FarCall &Far : farCalls(*Each))
      Add(given(*Each, Far.Given), nullptr);
    for (const CallEdge &E : Each->Incoming)
      if (!Open.contains(E.At->In) && isFromHost(E))
        for (const Invocation *From : RunsOf[E.At->In].OnHost)
          Follow(E, *From);
  }
  // Breadth first, so that a note shows a short way from host code.
  for (; !Work.empty(); Work.pop_front())
    for (const CallEdge &E : Work.front()->body().Outgoing)
      if (Open.contains(E.To) && isFromHost(E))
        Follow(E, *Work.front());
  for (const Body *Each : Open)
    RunsOf[Each].IsSettled = true;
}

ArrayRef<const Invocation *> Execution::onHost(const Body &B) const {
  if (B.OnHost && !RunsOf[&B].IsSettled)
    settle(B);
  return RunsOf[&B].OnHost.getArrayRef();
}

bool Execution::runsOnHost(const Node &N) const {
  // What a host function does wrong with other arguments than today's is a
  // fault too.
  if (isEntryPoint(*N.In) ||
      (N.In->Declared == Side::Host &&
       (N.variable() || !N.In->isInstantiation()) && !onHost(*N.In).empty()))
    return general(*N.In).reaches(N);
  return N.In->OnHost &&
         llvm::any_of(onHost(*N.In), [&](const Invocation *Run) {
           return Run->leadsHostTo(N);
         });
}

const Node *Execution::hostCall(const Body &B) const {
  return B.Declared == Side::Both && !onHost(B).empty() ? RunsOf[&B].HostCall
                                                        : nullptr;
}

std::optional<int64_t> Execution::constant(const Node &N) const {
  if (N.expr()->isValueDependent() || !N.type()->isIntegralOrEnumerationType())
    return std::nullopt;
  Expr::EvalResult Result;
  if (N.expr()->EvaluateAsInt(Result, Index.context()))
    return Result.Val.getInt().tryExtValue();
  return general(*N.In).valueOf(N).exact();
}

} // namespace cusym
