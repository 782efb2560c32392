// Runs statements: scopes, tests, loops and jumps.
#include "simulation/Machine.h"
#include "clang/AST/StmtCXX.h"

using namespace clang;

namespace cusym::simulation {

void Machine::unwind(size_t ToScopes) {
  for (size_t Scope = Scopes.size(); Scope-- > ToScopes;)
    for (size_t I = Scopes[Scope].size(); I-- > 0 && Now.IsReached;) {
      const Local Each = Scopes[Scope][I];
      if (const Node *Origin = Blocks[Each.Id].Origin)
        destroy(Value::at(Each.Id), Each.Type, *Origin);
      Now.Mem.remove(Each.Id);
    }
}

void Machine::inScope(llvm::function_ref<void()> Run) {
  Scopes.emplace_back();
  Run();
  unwind(Scopes.size() - 1);
  for (const Local &Each : Scopes.back())
    Blocks[Each.Id].IsOver = true;
  Scopes.pop_back();
}

void Machine::jump(Target &To) {
  unwind(To.Scopes);
  tick(Now.size() / 16);
  State Here = std::exchange(Now, nowhere());
  if (To.Arrived.IsReached)
    To.Arrived.join(Here);
  else
    To.Arrived = std::move(Here);
  ++Frames.back().Jumps;
}

State Machine::branch(const Node &Test, bool IsLoopTest) {
  const Node &N = Test.inner();
  const auto *Op = N.as<BinaryOperator>();
  if (const Node *Operand = N.operandOf(UO_LNot))
    return std::exchange(Now, branch(*Operand, IsLoopTest));
  if (Op && Op->isLogicalOp()) {
    const bool IsOr = Op->getOpcode() == BO_LOr;
    State Decided = branch(*N.Children[0], IsLoopTest);
    if (IsOr)
      std::swap(Now, Decided);
    State Fails = branch(*N.Children[1], IsLoopTest);
    (IsOr ? Now : Fails).join(Decided);
    return Fails;
  }
  Value V;
  ++Testing;
  inScope([&] { V = evaluate(N); });
  --Testing;
  if (!Now.IsReached || V.truth())
    return V.truth() == false ? std::exchange(Now, nowhere()) : nowhere();
  // Some thread passes any test of its position, and some run any test of a
  // size. A test of a flag may be just what keeps a wrong path from being
  // taken.
  if (!IsLoopTest &&
      (Launch ? !V.IsPerThread : Widened || !Op || !Op->isRelationalOp()))
    Now.Doubt = ++Counter;
  tick(Now.size() / 8);
  return Now;
}

/// Where both sides of a test meet, it no longer matters which was taken.
void Machine::rejoin(const State &Other, unsigned DoubtBefore,
                     unsigned JumpsBefore) {
  Now.join(Other);
  if (Frames.back().Jumps == JumpsBefore)
    Now.Doubt = DoubtBefore;
}

void Machine::executeIf(const Node &N) {
  const auto &If = *N.as<IfStmt>();
  const Node *Test = N.child(If.getCond());
  const unsigned Doubt = Now.Doubt, Jumps = Frames.back().Jumps;
  auto Run = [&](const Stmt *Part) {
    if (const Node *Own = Part ? N.child(Part) : nullptr)
      execute(*Own);
  };
  Run(If.getInit());
  Run(If.getConditionVariableDeclStmt());
  if (!Test)
    return Run(If.isNegatedConsteval() ? If.getThen() : If.getElse());
  State Other = branch(*Test);
  inScope([&] { Run(If.getThen()); });
  std::swap(Now, Other);
  inScope([&] { Run(If.getElse()); });
  rejoin(Other, Doubt, Jumps);
}

void Machine::executeSwitch(const Node &N) {
  const auto &Switch = *N.as<SwitchStmt>();
  Value V;
  for (const Node *Part : ArrayRef(N.Children).drop_back())
    if (Part->S == Switch.getCond())
      V = evaluate(*Part);
    else
      execute(*Part);
  const unsigned Doubt = Now.Doubt, Jumps = Frames.back().FarJumps;
  if (!V.integer() && !V.IsPerThread)
    Now.Doubt = ++Counter;
  const SwitchCase *Default = nullptr;
  bool IsTaken = false;
  for (const SwitchCase *Each = Switch.getSwitchCaseList(); Each;
       Each = Each->getNextSwitchCase()) {
    const auto *Case = dyn_cast<CaseStmt>(Each);
    const bool IsKnown = Case && V.integer() && !Case->getRHS();
    if (!Case)
      Default = Each;
    else if (!IsKnown ||
             Case->getLHS()->EvaluateKnownConstInt(Ctx).tryExtValue() ==
                 V.Number)
      IsTaken |=
          Frames.back().Labels.insert_or_assign(Each, Now).second && IsKnown;
  }
  Target Break{nowhere(), Scopes.size()};
  if (!IsTaken && Default)
    Frames.back().Labels.insert_or_assign(Default, Now);
  else if (!IsTaken)
    Break.Arrived = Now;
  Now = nowhere();
  Target *Outer = std::exchange(Frames.back().Break, &Break);
  executeBlock(*N.Children.back());
  Frames.back().Break = Outer;
  Now.join(Break.Arrived);
  if (Frames.back().FarJumps == Jumps)
    Now.Doubt = Doubt;
}

/// How many passes of \p Loop are worth running one by one.
unsigned Machine::passesOf(const Node &Loop) {
  const auto [Entry, IsNew] = Passes.try_emplace(&Loop, 0);
  if (IsNew && Loop.In->Declared == Side::Host && Loop.any([&](const Node &N) {
        const std::optional<Call> C = Call::at(N);
        return RelevantCalls.contains(&N) ||
               (N.is<BinaryOperator>() && N.type()->isPointerType() &&
                N.as<BinaryOperator>()->isAssignmentOp()) ||
               (C && (C->has(Trait::JoinsThread) || C->startsThread()));
      }))
    Entry->second = 4;
  return std::max(Entry->second, Loop.is<DoStmt>() ? 2U : 0U);
}

/// The first passes are run one by one. The rest are run at once, from a state
/// that is made more general until it holds at the start of each.
void Machine::executeLoop(const Node &N, const Stmt *Variable, const Stmt *Test,
                          const Stmt *Advance, ArrayRef<const Stmt *> Parts) {
  const unsigned Doubt = Now.Doubt, Jumps = Frames.back().FarJumps,
                 WidenedBefore = Widened;
  const bool IsOpen = !Advance && N.Children.back()->isRepeated();
  Target Break{nowhere(), Scopes.size()}, Continue = Break;
  Target *OuterBreak = std::exchange(Frames.back().Break, &Break),
         *OuterContinue = std::exchange(Frames.back().Continue, &Continue);
  auto Run = [&](const Stmt *Part) {
    if (const Node *Own = Part ? N.child(Part) : nullptr)
      execute(*Own);
  };
  Loops += IsOpen || Advance;
  OpenLoops += IsOpen;
  std::optional<State> Head;
  for (unsigned Pass = 0, Single = passesOf(N); tick(); ++Pass) {
    if (Head && !Head->join(Now))
      break;
    if (Head) {
      Now = *Head;
      Widened = WidenedBefore + 1;
    } else if (Pass >= Single) {
      Head = Now;
    }
    tick(Head ? Now.size() / 8 : 0);
    inScope([&] {
      Run(Variable);
      Continue.Scopes = Scopes.size();
      if (Test && (Pass > 0 || !N.is<DoStmt>())) {
        State Out = branch(*N.child(Test), /*IsLoopTest=*/true);
        // A loop of unknown length is taken to run at least once.
        if (Pass > 0 || Head || !Now.IsReached) {
          std::swap(Now, Out);
          unwind(Break.Scopes);
          Break.Arrived.join(Now);
          std::swap(Now, Out);
        }
      }
      inScope([&] { llvm::for_each(Parts, Run); });
      Now.join(std::exchange(Continue.Arrived, nowhere()));
      Run(Advance);
    });
    if (Break.Arrived.IsReached)
      Single = std::min(Single, 2U);
    if (Frames.back().FarJumps == Jumps)
      Now.Doubt = Doubt;
  }
  Widened = WidenedBefore;
  Loops -= IsOpen || Advance;
  OpenLoops -= IsOpen;
  Frames.back().Break = OuterBreak;
  Frames.back().Continue = OuterContinue;
  Now = std::move(Break.Arrived);
  if (Frames.back().FarJumps == Jumps)
    Now.Doubt = Doubt;
}

void Machine::executeBlock(const Node &N) {
  inScope([&] {
    for (const Node *Part :
         N.is<CompoundStmt>() ? N.Children : SmallVector<const Node *, 2>{&N}) {
      for (; Part->is<SwitchCase, LabelStmt>(); Part = Part->Children.back()) {
        if (const auto Waiting = Frames.back().Labels.extract(Part->S))
          Now.join(Waiting.mapped());
        Frames.back().Passed.insert(Part->S);
      }
      execute(*Part);
    }
  });
}

void Machine::declare(const Node &N) {
  auto Declare = [&](const VarDecl &Var) {
    const Node *Init = N.child(Var.getInit());
    const QualType Type = Var.getType();
    const size_t Outer = std::exchange(StatementScope, Scopes.size() - 1);
    Value Address = !Var.hasLocalStorage()    ? addressOf(Var, N)
                    : Type->isReferenceType() ? Value()
                                              : temporary(Type, &N, &Var);
    Frames.back().Addresses[&Var] = Address;
    auto Initialise = [&] {
      inScope([&] {
        if (Init && Type->isReferenceType() && Var.hasLocalStorage())
          Address = evaluate(*Init);
        else if (Init)
          initialise(Var.hasLocalStorage() ? Address : globalAt(Var), Type,
                     *Init);
      });
    };
    if (Var.hasLocalStorage()) {
      Initialise();
      Frames.back().Addresses[&Var] = Address;
    } else if (Init && !Launch && !Var.hasConstantInitialization()) {
      // A hidden flag says whether a static has had its initialiser.
      BlockId &Flag = Named[Init];
      if (!Flag)
        Now.Mem.makeInitial(Flag =
                                allocate(Region::Unknown, nullptr, {}, true));
      Blocks[Flag].Var = Var.getTLSKind() == VarDecl::TLS_None ? nullptr : &Var;
      const Value Done = Value::at(Flag);
      const std::optional<bool> IsDone = Now.Mem.load(Done, 1).truth();
      const State Other = IsDone ? nowhere() : Now;
      if (IsDone != true)
        Initialise();
      Now.join(Other);
      Now.Mem.store(Done, 1, Value::of(1));
    }
    StatementScope = Outer;
  };
  for (const Decl *D : N.as<DeclStmt>()->decls())
    if (const auto *Var = dyn_cast<VarDecl>(D))
      Declare(*Var);
  // The hidden locals of a structured binding.
  for (const Node *Part : N.Children)
    if (const auto *Var = dyn_cast_or_null<VarDecl>(Part->Initialises);
        Var && !llvm::is_contained(N.as<DeclStmt>()->decls(), Var))
      Declare(*Var);
}

void Machine::execute(const Node &N) {
  if (!tick())
    return;
  Frame &Own = Frames.back();
  Own.At = &N;
  auto Run = [&](const Stmt *Part) {
    if (const Node *Child = Part ? N.child(Part) : nullptr)
      execute(*Child);
  };
  if (N.is<Expr>()) {
    inScope([&] { evaluate(N); });
  } else if (N.is<CompoundStmt, SwitchCase, LabelStmt>()) {
    executeBlock(N);
  } else if (N.is<DeclStmt>()) {
    declare(N);
  } else if (N.is<IfStmt>()) {
    inScope([&] { executeIf(N); });
  } else if (N.is<SwitchStmt>()) {
    inScope([&] { executeSwitch(N); });
  } else if (const auto *For = N.as<ForStmt>()) {
    inScope([&] {
      Run(For->getInit());
      executeLoop(N, For->getConditionVariableDeclStmt(), For->getCond(),
                  For->getInc(), For->getBody());
    });
  } else if (const auto *Each = N.as<CXXForRangeStmt>();
             Each && Each->getCond()) {
    inScope([&] {
      Run(Each->getInit());
      for (const Stmt *Part :
           {Each->getRangeStmt(), Each->getBeginStmt(), Each->getEndStmt()})
        Run(Part);
      executeLoop(N, nullptr, Each->getCond(), Each->getInc(),
                  {Each->getLoopVarStmt(), Each->getBody()});
    });
  } else if (const auto *While = N.as<WhileStmt>()) {
    executeLoop(N, While->getConditionVariableDeclStmt(), While->getCond(),
                nullptr, While->getBody());
  } else if (const auto *Do = N.as<DoStmt>()) {
    executeLoop(N, nullptr, Do->getCond(), nullptr, Do->getBody());
  } else if (N.is<ReturnStmt>() && Own.Return) {
    const QualType Type = Own.Runs->function()->getReturnType();
    inScope([&] {
      if (!N.Children.empty() && Type->isVoidType())
        evaluate(*N.Children[0]);
      else if (!N.Children.empty())
        initialise(Own.Result, Type, *N.Children[0]);
    });
    ++Own.FarJumps;
    jump(*Own.Return);
  } else if (N.is<BreakStmt>() && Own.Break) {
    jump(*Own.Break);
  } else if (N.is<ContinueStmt>() && Own.Continue) {
    jump(*Own.Continue);
  } else if (const auto *Goto = N.as<GotoStmt>();
             Goto && !Own.Passed.contains(Goto->getLabel()->getStmt())) {
    // Which scopes it leaves is not known.
    for (const auto &Scope : llvm::drop_begin(Scopes, Own.Return->Scopes))
      if (llvm::any_of(Scope, [](const Local &Each) {
            return Each.Type.isDestructedType();
          }))
        runUnseenCode();
    Own.Labels.try_emplace(Goto->getLabel()->getStmt(), nowhere())
        .first->second.join(std::exchange(Now, nowhere()));
    ++Own.Jumps;
    ++Own.FarJumps;
  } else if (N.is<CXXTryStmt, AttributedStmt>()) {
    for (const Node *Handler : llvm::drop_begin(N.Children))
      if (Handler->any(
              [&](const Node &Part) { return RelevantCalls.contains(&Part); }))
        passOver(*Handler, Obstacle::Handler);
    execute(*N.Children[0]);
  } else if (!N.is<NullStmt, AsmStmt>()) {
    giveUp(N, N.is<GotoStmt, IndirectGotoStmt>() ? Obstacle::Jump
                                                 : Obstacle::Construct);
  }
}

} // namespace cusym::simulation
