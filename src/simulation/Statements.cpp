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

/// Some thread passes any test of its position, and some run any test of a size
/// or of the input. Any other test, such as that of a flag, may be just what
/// keeps a wrong path from being taken.
void Machine::noteUndecidedTest(const Node &Test, const Value &V,
                                Decides What) {
  Conditions &Path = Now.Path;
  const auto *Op = Test.as<BinaryOperator>();
  const bool IsOfSize = Op && Op->isRelationalOp();
  const bool IsOfNumber = !Test.Children.empty() && [&] {
    const QualType Type = Test.Children[0]->core().type();
    return Type->isIntegerType() && !Type->isBooleanType() &&
           !Type->isEnumeralType();
  }();
  if (What == Decides::NextPass || (Launch && V.IsPerThread))
    return;
  if (What == Decides::FirstPass) {
    Path.MayBeEmpty |= Launch && !V.IsInput;
  } else if (What == Decides::EarlyReturn && V.IsInput && !Path.Doubt &&
             !Path.HasUnrecordedTest && (!Launch || IsOfNumber)) {
    return;
  } else if (What == Decides::EarlyReturn && Launch && IsOfSize) {
    Path.MayBeEmpty = true;
  } else if (Launch || Widened || !IsOfSize || Path.HasUnrecordedTest) {
    Path.Doubt = ++Counter;
  } else {
    Path.HasUnrecordedTest = !Now.Mem.numbers().isRepeatable(V);
  }
}

State Machine::branch(const Node &Test, Decides What) {
  const Node &N = Test.inner();
  const auto *Op = N.as<BinaryOperator>();
  if (const Node *Operand = N.operandOf(UO_LNot))
    return std::exchange(Now, branch(*Operand, What));
  if (Op && Op->isLogicalOp()) {
    const bool IsOr = Op->getOpcode() == BO_LOr;
    State Decided = branch(*N.Children[0], What);
    if (IsOr)
      std::swap(Now, Decided);
    State Fails = branch(*N.Children[1], What);
    (IsOr ? Now : Fails).join(Decided);
    return Fails;
  }
  Value V;
  const llvm::SaveAndRestore<Needs *> NeededNow(Deferring, nullptr);
  ++Testing;
  inScope([&] { V = evaluate(N); });
  --Testing;
  if (!Now.IsReached || V.truth())
    return V.truth() == false ? std::exchange(Now, nowhere()) : nowhere();
  Numbers IfTrue = Now.Mem.numbers(), IfFalse = IfTrue;
  const bool MayHold = IfTrue.assume(V, true),
             MayFail = IfFalse.assume(V, false);
  if (MayHold != MayFail)
    return MayFail ? std::exchange(Now, nowhere()) : nowhere();
  noteUndecidedTest(N, V, What);
  tick(Now.size() / 8);
  State Fails = Now;
  // What a loop on the host waits for may change where that is not seen.
  const bool IsOfLoop = What == Decides::FirstPass || What == Decides::NextPass;
  if (MayHold && (Launch || !IsOfLoop))
    Now.Mem.numbers() = std::move(IfTrue);
  if (MayFail && !IsOfLoop)
    Fails.Mem.numbers() = std::move(IfFalse);
  return Fails;
}

/// Where both sides of a test meet, it no longer matters which was taken.
void Machine::rejoin(const State &Other, Conditions Before,
                     unsigned JumpsBefore) {
  Now.join(Other);
  if (Frames.back().Jumps == JumpsBefore)
    Now.Path = Before;
}

static bool endsWithReturn(const Stmt *S) {
  const auto *Block = dyn_cast_or_null<CompoundStmt>(S);
  return Block ? endsWithReturn(Block->body_back())
               : isa_and_nonnull<ReturnStmt>(S);
}

void Machine::executeIf(const Node &N) {
  const auto &If = *N.as<IfStmt>();
  const Node *Test = N.child(If.getCond());
  const Conditions Before = Now.Path;
  const unsigned Jumps = Frames.back().Jumps;
  auto Run = [&](const Stmt *Part) {
    if (const Node *Own = Part ? N.child(Part) : nullptr)
      execute(*Own);
  };
  Run(If.getInit());
  Run(If.getConditionVariableDeclStmt());
  if (!Test)
    return Run(If.isNegatedConsteval() ? If.getThen() : If.getElse());
  // In a device function, it may guard a part of the kernel that is optional.
  const bool ReturnsEarly = !If.getElse() && endsWithReturn(If.getThen()) &&
                            !(Launch && Frames.back().Site);
  State Other =
      branch(*Test, ReturnsEarly ? Decides::EarlyReturn : Decides::Branch);
  inScope([&] { Run(If.getThen()); });
  std::swap(Now, Other);
  inScope([&] { Run(If.getElse()); });
  rejoin(Other, Before, Jumps);
}

void Machine::mayThrow() {
  if (Thrown && !Launch && tick(Now.size() / 16))
    Thrown->join(Now);
}

/// A handler that calls CUDA is run from all that may hold where an exception
/// is thrown. The destructors on the way there are not followed.
void Machine::executeTry(const Node &N) {
  SmallVector<const Node *, 2> Handlers;
  for (const Node *Each : llvm::drop_begin(N.Children))
    if (Each->any(
            [&](const Node &Part) { return RelevantCalls.contains(&Part); })) {
      passOver(*Each, Obstacle::Handler);
      Handlers.push_back(Each);
    }
  State Caught = nowhere();
  const Conditions Before = Now.Path;
  const auto Locks = std::pair(Now.Locks, Now.Lock);
  State *Outer = std::exchange(Thrown, Handlers.empty() ? Thrown : &Caught);
  execute(*N.Children[0]);
  Thrown = Outer;
  for (const Node *Handler : Handlers) {
    if (!Caught.IsReached || HasGivenUp)
      return;
    State Other = std::exchange(Now, Caught);
    std::tie(Now.Locks, Now.Lock) = Locks;
    Now.Path.Doubt = ++Counter;
    runUnseenCode();
    execute(*Handler->Children.back());
    Now.Path = Before;
    Now.join(Other);
  }
}

void Machine::executeSwitch(const Node &N) {
  const auto &Switch = *N.as<SwitchStmt>();
  Value V;
  for (const Node *Part : ArrayRef(N.Children).drop_back())
    if (Part->S == Switch.getCond())
      V = evaluate(*Part);
    else
      execute(*Part);
  const Conditions Before = Now.Path;
  const unsigned Jumps = Frames.back().FarJumps;
  if (!V.integer() && !V.IsPerThread)
    Now.Path.Doubt = ++Counter;
  const SwitchCase *Default = nullptr;
  bool IsTaken = false;
  for (const SwitchCase *Each = Switch.getSwitchCaseList(); Each;
       Each = Each->getNextSwitchCase()) {
    const auto *Case = dyn_cast<CaseStmt>(Each);
    const bool IsKnown = Case && V.integer() && !Case->getRHS();
    if (!Case)
      Default = Each;
    else if (Case->getRHS() || Now.Mem.numbers().rangeOf(V).contains(
                                   Case->getLHS()
                                       ->EvaluateKnownConstInt(Ctx)
                                       .extOrTrunc(64)
                                       .getSExtValue()))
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
    Now.Path = Before;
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

/// Makes the state as general as \p Loop would, so that one pass is enough.
/// Without this, each level of nesting would multiply the passes.
void Machine::forgetNumbersSetIn(const Node &Loop) {
  const auto &Locals = Frames.back().Addresses;
  Loop.each([&](const Node &N) {
    const VarDecl *Var = N.variable();
    const auto Own = Var ? Locals.find(Var) : Locals.end();
    if (Own == Locals.end() || !Var->getType()->isArithmeticType() ||
        !accessTo(N).mayChange())
      return;
    const std::optional<int64_t> Size = bytesOf(Var->getType());
    Value Any;
    Any.IsPerThread = Now.Mem.load(Own->second, Size.value_or(1)).IsPerThread;
    Now.Mem.store(Own->second, Size, Any);
  });
}

/// The first passes are run one by one. The rest are run at once, from a state
/// that is made more general until it holds at the start of each.
void Machine::executeLoop(const Node &N, const Stmt *Variable, const Stmt *Test,
                          const Stmt *Advance, ArrayRef<const Stmt *> Parts) {
  const Conditions Before = Now.Path;
  const unsigned Jumps = Frames.back().FarJumps, WidenedBefore = Widened;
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
  if (Launch && Widened)
    forgetNumbersSetIn(N);
  std::optional<State> Head;
  for (unsigned Pass = 0, Single = passesOf(N); tick(); ++Pass) {
    if (Head && !Head->join(Now, /*Widens=*/true))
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
        State Out = branch(*N.child(Test),
                           Pass == 0 ? Decides::FirstPass : Decides::NextPass);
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
      Now.Path = {Before.Doubt, Now.Path.MayBeEmpty, Before.HasUnrecordedTest};
  }
  Widened = WidenedBefore;
  Loops -= IsOpen || Advance;
  OpenLoops -= IsOpen;
  Frames.back().Break = OuterBreak;
  Frames.back().Continue = OuterContinue;
  Now = std::move(Break.Arrived);
  if (Frames.back().FarJumps == Jumps)
    Now.Path = Before;
}

void Machine::executeBlock(const Node &N) {
  inScope([&] {
    bool IsWhole = Unparsed.atEndOf(N).isInvalid();
    for (const Node *Part :
         N.is<CompoundStmt>() ? N.Children : SmallVector<const Node *, 2>{&N}) {
      skipUnparsed(Unparsed.before(*Part));
      IsWhole &=
          Unparsed.before(*Part).isInvalid() && Unparsed.of(*Part).isInvalid();
      for (; Part->is<SwitchCase, LabelStmt>(); Part = Part->Children.back()) {
        if (const auto Waiting = Frames.back().Labels.extract(Part->S))
          Now.join(Waiting.mapped());
        Frames.back().Passed.insert(Part->S);
      }
      execute(*Part);
    }
    skipUnparsed(Unparsed.atEndOf(N));
    // What did not parse may have made an object with a destructor.
    if (!IsWhole && Now.IsReached)
      runUnseenCode();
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
  if (const SourceRange Text = Unparsed.of(N); Text.isValid()) {
    skipUnparsed(Text);
  } else if (N.is<Expr>()) {
    const llvm::SaveAndRestore<Needs *> NeededNow(Deferring, nullptr);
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
  } else if (N.is<CXXTryStmt>()) {
    executeTry(N);
  } else if (N.is<AttributedStmt>()) {
    execute(*N.Children[0]);
  } else if (!N.is<NullStmt, AsmStmt>()) {
    giveUp(N, N.is<GotoStmt, IndirectGotoStmt>() ? Obstacle::Jump
                                                 : Obstacle::Construct);
  }
}

} // namespace cusym::simulation
