// The forward solver, and the constants and branches of one invocation.
#include "cusym/ast/Attributes.h"
#include "facts/Evaluator.h"
#include <set>

using namespace clang;

namespace cusym {

bool Paths::add(const Group &G, bool Widen) {
  auto *Same = llvm::find_if(
      Groups, [&](const Group &Old) { return Old.Mark == G.Mark; });
  if (Same == Groups.end()) {
    Groups.push_back(G);
    return true;
  }
  bool Changed = false;
  for (auto It = Same->Known.begin(); It != Same->Known.end();) {
    const auto Other = G.Known.find(It->first);
    const Range Both = Other == G.Known.end()
                           ? Range()
                           : It->second.join(Other->second, Widen);
    Changed |= !(std::exchange(It->second, Both) == Both);
    It = Both == Range() ? Same->Known.erase(It) : std::next(It);
  }
  return Changed;
}

void Paths::retag(llvm::function_ref<Tag(Tag)> New) {
  for (Group &G : std::exchange(Groups, {})) {
    G.Mark = New(G.Mark);
    add(G);
  }
}

const ControlFlow &Invocation::flow() const { return Owner.shared(B).Flow; }

Paths Invocation::explore(
    Window W, llvm::function_ref<void(const Node &, Paths &)> Visit) const {
  const bool IsFirst = Progress == Solving,
             FromEntry = IsFirst || Progress == Completing;
  if (!FromEntry)
    solution();
  const ControlFlow &Flow = flow();
  // Later runs start with no constants, and find those of the first in Solved.
  Paths::Group Start;
  if (FromEntry)
    for (const auto &[Where, Value] : Entry)
      Evaluator(*this, &Start).set(Where, Value);
  std::map<unsigned, Paths> Before;
  std::set<unsigned> Work{Flow.blockAt(W.First)};
  Before[*Work.begin()].add(Start);
  while (!Work.empty()) {
    const unsigned Index = Work.extract(Work.begin()).value();
    const ControlFlow::Block &Block = Flow.blocks()[Index];
    Paths Here = Before[Index];
    for (unsigned At = std::max(Block.Steps.First + 1, W.First);
         At <= std::min(Block.Steps.Last, W.Last); ++At) {
      Visit(*Flow.step(At), Here);
      for (Paths::Group &G : Here.Groups)
        Evaluator(*this, &G).apply(*Flow.step(At));
    }
    if (FromEntry)
      Solved.Reached[Index] = true;
    for (const ControlFlow::Edge &E : Block.Edges) {
      const ControlFlow::Block &To = Flow.blocks()[E.To];
      if (To.Steps.First < W.First || To.Steps.First > W.Last ||
          Block.Steps.Last > W.Last)
        continue;
      for (Paths::Group G : Here.Groups) {
        Evaluator Along(*this, &G);
        if (!Along.take(Block, E)) {
          Solved.RulesOut |= !G.Known.empty() && !Solved.Reached[E.To];
          continue;
        }
        Along.prune(To.Steps.First);
        if (Before[E.To].add(G, /*Widen=*/E.To <= Index))
          Work.insert(E.To);
        if (IsFirst && To.Returns && !Block.TestsLoop &&
            E.Kind != ControlFlow::Edge::Exception)
          Solved.Furthest[Index] = std::max(Solved.Furthest[Index], E.To);
      }
    }
  }
  return Before[Flow.exit()];
}

/// Whether \p Test asks for a mode, as "useTable" and "own != nullptr" do, and
/// not about a number.
static bool isFlag(const Node &Test, const CodeIndex &Index, int Depth = 3) {
  const Node &N = Test.core();
  // A test of a device variable is a fault itself, and excuses nothing.
  if (N.any([](const Node &Part) {
        const VarDecl *Var = Part.variable();
        return Var && !Var->getType().isConstQualified() &&
               (hasWritten<CUDADeviceAttr>(*Var) ||
                hasWritten<CUDAConstantAttr>(*Var));
      }))
    return false;
  if (Depth == 0 || N.is<CXXBoolLiteralExpr, IntegerLiteral>())
    return true;
  if (const Node *Operand = N.operandOf(UO_LNot))
    return isFlag(*Operand, Index, Depth);
  if (const auto *Op = N.as<BinaryOperator>())
    return Op->isEqualityOp() && llvm::any_of(N.Children, [](const Node *Side) {
             const QualType Type = Side->core().type();
             return Type->isEnumeralType() || Type->isPointerType() ||
                    Type->isBooleanType();
           });
  const VarDecl *Var = N.variable();
  if (const Node *Init =
          Var && Var->isLocalVarDecl() ? Index.initialiser(Var) : nullptr)
    return isFlag(*Init, Index, Depth - 1);
  if (const auto *Parameter = dyn_cast_or_null<ParmVarDecl>(Var);
      Parameter && N.type()->isBooleanType())
    return llvm::all_of(N.In->callers(), [&](const Call &C) {
      const Node *Argument =
          C.arg(static_cast<int>(Parameter->getFunctionScopeIndex()));
      return !Argument || !C.At->In->OnHost ||
             isFlag(*Argument, Index, Depth - 1);
    });
  return N.is<DeclRefExpr, MemberExpr>() &&
         (Test.type()->isBooleanType() || N.type()->isEnumeralType());
}

/// With the blocks in order, one is on every path unless an edge leads past it.
void Invocation::findBypasses() const {
  SmallVector<unsigned> Open;
  for (unsigned I = 0, FlaggedUntil = 0; I < Solved.Furthest.size(); ++I) {
    const Node *Test = flow().blocks()[I].Test;
    Solved.Flagged.push_back(I < FlaggedUntil);
    if (I < FlaggedUntil ||
        (B.Declared == Side::Both && Test && isFlag(*Test, Owner.Index)))
      FlaggedUntil = std::max(FlaggedUntil, Solved.Furthest[I]);
    while (!Open.empty() && Solved.Furthest[Open.back()] <= I)
      Open.pop_back();
    Solved.Bypass.push_back(
        Open.empty() ? std::nullopt
                     : std::optional(flow().blocks()[Open.back()].Steps.Last));
    Open.push_back(I);
  }
}

const Invocation::Solution &Invocation::solution() const {
  if (Progress != New)
    return Solved;
  Progress = Solving;
  Solved.Reached.resize(flow().blocks().size());
  Solved.Furthest.resize(flow().blocks().size());
  ++Owner.Depth;
  const Paths AtExit = explore({}, [&](const Node &N, Paths &Here) {
    Evaluator(*this, &Here.Groups[0]).record(N);
  });
  // Code that only contradictory tests lead to is still code that its author
  // means to run, so it is found by a run that learns nothing from tests.
  Progress = Completing;
  if (Solved.RulesOut)
    explore({}, [](const Node &, Paths &) {});
  --Owner.Depth;
  Solved.Returns = !AtExit.Groups.empty();
  if (Solved.Returns)
    Solved.AtExit = AtExit.Groups[0].Known;
  findBypasses();
  Progress = Done;
  return Solved;
}

bool Invocation::reaches(const Node &N) const {
  return solution().Reached[flow().blockAt(flow().position(N))];
}

bool Invocation::leadsHostTo(const Node &N) const {
  return reaches(N) && !Solved.Flagged[flow().blockAt(flow().position(N))];
}

bool Invocation::isAvoidable(const Node &N, unsigned Since) const {
  return !flow().isExact() ||
         solution().Bypass[flow().blockAt(flow().position(N))] >= Since;
}

Range Invocation::valueOf(const Node &N) const {
  solution();
  return Evaluator(*this, nullptr).value(N);
}

std::vector<KnownArgument> Invocation::knownArguments(const Call &C) const {
  std::vector<KnownArgument> Known;
  for (const auto &[I, Argument] : llvm::enumerate(C.Args))
    if (const std::optional<int64_t> Value = valueOf(*Argument).exact();
        Value && I < C.Callee->getNumParams() && Argument->expr()->isPRValue())
      Known.push_back({static_cast<int>(I), *Value});
  return Known;
}

const Invocation &Invocation::enter(const Call &C, const Body &Callee) const {
  return Owner.invoke(Callee, solution().Arguments.lookup(C.At));
}

} // namespace cusym
