// When, and how often, the parts of a host function run.
#include "cusym/facts/Workload.h"
#include "summary/Builder.h"

using namespace clang;

namespace cusym::summary {

static bool leavesOnFailure(const Node &N, const Facts &F) {
  return returnsFailure(N, F) ||
         (N.is<ReturnStmt>() && !N.Children.empty() && N.isConditional() &&
          isStatus(N.Children[0]->type()) && N.Children[0]->core().variable());
}

void Builder::addFlow(const Body &B) {
  const ControlFlow &Flow = flowOf(B);
  if (!Flow.isExact())
    return;
  for (const auto &[I, From] : llvm::enumerate(Flow.blocks())) {
    Block &Made = Now.Blocks.emplace_back(Block{From.Steps.First});
    const Node *Last = Flow.step(From.Steps.Last);
    const bool Fails = Last && leavesOnFailure(*Last, F);
    const std::optional<int64_t> Known =
        From.Test ? F.constant(*From.Test) : std::nullopt;
    for (const ControlFlow::Edge &E : From.Edges)
      if (!Known || E.Kind != (*Known ? ControlFlow::Edge::IfFalse
                                      : ControlFlow::Edge::IfTrue))
        (Fails || E.Kind == ControlFlow::Edge::Exception ? Made.OnFailure
                                                         : Made.Next)
            .push_back(E.To);
    const Node *Test = From.Test ? From.Test->outer().Parent : nullptr;
    Made.StartsFor = From.TestsLoop && Test && Made.Next.size() == 2 &&
                     Test->is<ForStmt, CXXForRangeStmt>();
    Made.IsExit = I == Flow.exit();
    if (const std::optional<Window> Around = Flow.loopAt(Made.First);
        Around && Around->First == Made.First)
      Now.Loops.push_back({Around->First, Around->Last});
  }
  addHiddenCalls(B);
}

/// Notes the calls that have no node: those of destructors, and those that did
/// not parse.
void Builder::addHiddenCalls(const Body &B) {
  const ControlFlow &Flow = flowOf(B);
  llvm::SetVector<const Node *> Scopes;
  for (const CallEdge &E : B.Outgoing) {
    if (!isa<CXXDestructorDecl>(E.To->Owner))
      continue;
    act(Action::Unseen, *E.At);
    const Node *Scope = E.At;
    while (Scope->Parent && !Scope->is<CompoundStmt>())
      Scope = Scope->Parent;
    Scopes.insert(Scope);
  }
  for (const Node *Scope : Scopes) {
    Moment Last = 0;
    Scope->each([&](const Node &N) { Last = std::max(Last, momentOf(N)); });
    act(Action::Unseen, *Scope).When = Last;
  }
  // A call that clang has dropped ran after the last node that stands before
  // it.
  const SourceManager &SM = Ctx.getSourceManager();
  const SmallVector<SourceLocation, 0> Dropped =
      Text.callsIn(B.Roots.back()->S->getSourceRange());
  std::map<SourceLocation, const Node *> ByPlace;
  if (!Dropped.empty())
    B.each([&](const Node &N) {
      if (Flow.isStep(N))
        ByPlace.emplace(SM.getExpansionLoc(N.S->getBeginLoc()), &N);
    });
  for (const SourceLocation Each : Dropped) {
    const auto Next = ByPlace.lower_bound(Each);
    if (Next != ByPlace.end())
      act(Action::Unseen, *Next->second);
    if (Next != ByPlace.begin())
      act(Action::Unseen, *std::prev(Next)->second);
  }
}

/// Whether \p Var is one for the whole process, and no other file can name it.
static bool isPrivateStatic(const VarDecl &Var) {
  return Var.hasGlobalStorage() && Var.getTLSKind() == VarDecl::TLS_None &&
         (Var.isStaticLocal() || !Var.isExternallyVisible());
}

/// Whether \p If has the form of "if (!done) { ...; done = true; }", and no
/// other code sets that variable.
static bool testsOnceFlag(const Node &If, const Facts &F) {
  const Node &Test = If.child(If.as<IfStmt>()->getCond())->core();
  const auto *Op = Test.as<BinaryOperator>();
  const Node *Tested = Test.operandOf(UO_LNot) ? Test.Children[0]
                       : !Op                   ? &Test
                       : Op->isEqualityOp() && (F.constant(*Test.Children[1]) ||
                                                Test.Children[1]->isNull())
                           ? Test.Children[0]
                           : nullptr;
  const VarDecl *Flag = Tested ? Tested->core().variable() : nullptr;
  if (!Flag || !isPrivateStatic(*Flag))
    return false;
  bool IsSet = false;
  for (const Node *Ref : F.index().references(Flag)) {
    if (!accessTo(*Ref).mayChange() ||
        llvm::any_of(F.symbolCalls(), [&](const SymbolCall &SC) {
          return SC.isUpload() && SC.C.At->contains(*Ref);
        }))
      continue;
    if (!If.contains(*Ref))
      return false;
    IsSet = true;
  }
  return IsSet;
}

/// Whether \p Value is computed from the variable that \p Loop counts with.
static bool hasCounter(const Node &Value, const Node &Loop, const Facts &F,
                       int Depth = 2) {
  return Value.any([&](const Node &N) {
    const VarDecl *Var = N.variable();
    if (!Var)
      return false;
    const auto *For = Loop.as<ForStmt>();
    const Node *Step = For ? Loop.child(For->getInc()) : nullptr,
               *Init = F.index().initialiser(Var);
    return (For ? Step && Step->any([&](const Node &Part) {
             return Part.variable() == Var && accessTo(Part).stores();
           })
                : Loop.as<CXXForRangeStmt>()->getLoopVariable() == Var) ||
           (Depth > 0 && Init && Loop.contains(*Init) &&
            hasCounter(*Init, Loop, F, Depth - 1));
  });
}

/// Whether the program itself may limit \p Loop to one pass.
static bool mayBeClamped(const Node &Loop, const Facts &F) {
  const auto *For = Loop.as<ForStmt>();
  const Node *Test = For ? Loop.child(For->getCond()) : nullptr;
  auto SetsOne = [&](const Node *Ref) {
    const Access How = accessTo(*Ref);
    return How.Kind == Access::Store && How.Value && !Loop.contains(*Ref) &&
           How.Value->any([&](const Node &N) {
             return N.is<Expr>() && F.constant(N) == 1;
           });
  };
  return Test && Test->any([&](const Node &N) {
    const auto *Member = N.as<MemberExpr>();
    const Decl *Bound = Member ? Member->getMemberDecl() : holderAt(N);
    return (N.Parent == &Test->core() && F.constant(N) == 1) ||
           (Bound && llvm::any_of(F.index().references(Bound), SetsOne));
  });
}

Repetition Builder::repetitionOf(const Node &N) {
  Repetition Own;
  if (const std::optional<Call> C = Call::at(N);
      C && C->has(Trait::InvokesOnce))
    if (const VarDecl *Flag =
            C->arg(0) ? C->arg(0)->core().variable() : nullptr)
      Own.IsOnce =
          Flag->hasGlobalStorage() && Flag->getTLSKind() == VarDecl::TLS_None;
  for (const Node *Up = &N; Up->Parent; Up = Up->Parent) {
    const Node &Around = *Up->Parent;
    Own.IsOnce |= Around.is<IfStmt>() && Up->isBranch() &&
                  Around.child(Around.as<IfStmt>()->getCond()) &&
                  testsOnceFlag(Around, F);
    if (Own.CountsUntil || !Around.is<ForStmt, CXXForRangeStmt>() ||
        Up != Around.Children.back() || !Call::at(N) ||
        !hasCounter(N, Around, F) || mayBeClamped(Around, F))
      continue;
    // The last part of the loop's head runs on each pass.
    const Node &Head = *Around.Children[Around.Children.size() - 2];
    if (const std::optional<Window> Loop = flowOf(*N.In).loopAt(momentOf(Head)))
      Own.CountsUntil = Loop->Last;
  }
  return Own;
}

Action &Builder::act(Action::KindTy Kind, const Node &At) {
  return Now.Actions.emplace_back(
      Action{Kind, locate(At), momentOf(At), repetitionOf(At)});
}

void Builder::runUnseen(const Node &At) {
  Now.RunsUnseenCode = true;
  // Code on the way to an exit, as after an error, changes nothing that
  // follows.
  const ControlFlow &Flow = flowOf(*At.In);
  if (!Flow.blocks()[Flow.blockAt(momentOf(At))].Edges.empty())
    act(Action::Unseen, At);
}

} // namespace cusym::summary
