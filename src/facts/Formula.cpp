#include "cusym/facts/Formula.h"
#include "cusym/facts/Facts.h"
#include "llvm/Support/CheckedArithmetic.h"

using namespace clang;

namespace cusym {

std::optional<Formula> Formula::plus(const Formula &Other,
                                     int64_t Factor) const {
  Formula Sum = *this;
  auto Add = [&](int64_t &To, int64_t Part) {
    const std::optional<int64_t> New = llvm::checkedMulAdd(Part, Factor, To);
    To = New.value_or(0);
    return New.has_value();
  };
  bool Fits = Add(Sum.Constant, Other.Constant);
  for (const auto &[Var, Own] : Other.Terms)
    Fits &= Add(Sum.Terms[Var], Own);
  Sum.Terms.remove_if([](const auto &Term) { return Term.second == 0; });
  return Fits ? std::optional(Sum) : std::nullopt;
}

namespace {

/// A `for` that goes through all values from First on that lie before End.
struct Count {
  const Node *Loop;
  Formula First;
  /// None if the loop's length is not known.
  std::optional<Formula> End;
  int64_t Step;
};

} // namespace

/// The `for` around \p At whose first clause sets \p Var.
static const Node *loopOver(const VarDecl &Var, const Node &At) {
  for (const Node *N = &At; N; N = N->Parent)
    if (const auto *For = N->parentAs<ForStmt>();
        For && N->S == For->getBody() && For->getInit() && For->getCond() &&
        For->getInc() &&
        N->Parent->child(For->getInit())->any([&](const Node &Part) {
          return Part.Initialises == &Var ||
                 (Part.variable() == &Var && accessTo(Part).stores());
        }))
      return N->Parent;
  return nullptr;
}

static std::optional<Count> countOf(const VarDecl &Var, const Node &At,
                                    const Facts &F) {
  const Node *Loop = loopOver(Var, At);
  if (!Loop || !Var.hasLocalStorage())
    return std::nullopt;
  const auto &For = *Loop->as<ForStmt>();
  const Node &Test = Loop->child(For.getCond())->inner(),
             &Advance = Loop->child(For.getInc())->inner();
  std::optional<Formula> First;
  for (const Store &S : F.stores().to(&Var))
    if (Loop->child(For.getInit())->contains(*S.At) && S.Value)
      First = formulaOf(*S.Value, F);
    else if (S.At != &Advance &&
             (S.Kind == Store::Escapes || Loop->contains(*S.At)))
      return std::nullopt;
  const auto *Unary = Advance.as<UnaryOperator>();
  const auto *Binary = Advance.as<BinaryOperator>();
  int64_t Step = 0;
  if (Unary && Unary->isIncrementDecrementOp())
    Step = Unary->isIncrementOp() ? 1 : -1;
  else if (Binary && Binary->getOpcode() == BO_AddAssign)
    Step = F.constant(*Advance.Children[1]).value_or(0);
  const auto *Compare = Test.as<BinaryOperator>();
  if (!First || Step == 0 || !Compare || !Compare->isRelationalOp() ||
      Advance.Children[0]->core().variable() != &Var ||
      Test.Children[0]->core().variable() != &Var ||
      (Step > 0) !=
          (Compare->getOpcode() == BO_LT || Compare->getOpcode() == BO_LE))
    return std::nullopt;
  std::optional<Formula> End = formulaOf(*Test.Children[1], F);
  if (End && (Compare->getOpcode() == BO_LE || Compare->getOpcode() == BO_GE))
    End = End->plus({Step > 0 ? 1 : -1});
  // Only a failure of the runtime is not taken to end the loop on purpose.
  const bool MayEndEarly = Loop->any([](const Node &N) {
    const Node *Guard = &N;
    while (Guard->Parent && !Guard->isBranch())
      Guard = Guard->Parent;
    const auto *If = Guard->parentAs<IfStmt>();
    return N.is<BreakStmt, ReturnStmt, GotoStmt>() &&
           !(If && Guard->Parent->child(If->getCond())->any([](auto &Part) {
             return isStatus(Part.type());
           }));
  });
  return Count{Loop, *First, MayEndEarly ? std::nullopt : End, Step};
}

static std::optional<Formula> formulaOf(const Node &Outer, const Facts &F,
                                        int Depth) {
  const Node &N = Outer.core();
  if (const std::optional<int64_t> Value = F.constant(Outer))
    return Formula{*Value};
  if (Depth == 0)
    F.index().unfollowed().add(N, Obstacle::TooDeep);
  // A cast to a narrow type may wrap.
  if (Depth == 0 || !N.type()->isIntegerType() ||
      sizeOf(Outer.type(), F.context()) < 4)
    return std::nullopt;
  if (const VarDecl *Var = N.variable()) {
    if (loopOver(*Var, N) ||
        (isa<ParmVarDecl>(Var) && Var->getDeclContext() == N.In->function() &&
         F.stores().isUnchanged(*Var))) {
      Formula Own;
      Own.Terms[Var] = 1;
      return Own;
    }
    const Node *Init = Var->isLocalVarDecl() && F.stores().isUnchanged(*Var)
                           ? F.index().initialiser(Var)
                           : nullptr;
    return Init && Init->In == N.In ? formulaOf(*Init, F, Depth - 1)
                                    : std::nullopt;
  }
  const auto *Op = N.as<BinaryOperator>();
  if (!Op || !(Op->isAdditiveOp() || Op->getOpcode() == BO_Mul))
    return std::nullopt;
  const std::optional<Formula> L = formulaOf(*N.Children[0], F, Depth - 1),
                               R = formulaOf(*N.Children[1], F, Depth - 1);
  if (!L || !R)
    return std::nullopt;
  if (Op->isAdditiveOp())
    return L->plus(*R, Op->getOpcode() == BO_Add ? 1 : -1);
  if (L->exact())
    return Formula().plus(*R, L->Constant);
  return R->exact() ? Formula().plus(*L, R->Constant) : std::nullopt;
}

std::optional<Formula> formulaOf(const Node &N, const Facts &F) {
  constexpr int Deepest = 8;
  return formulaOf(N, F, Deepest);
}

std::vector<int64_t> factorsOf(const std::optional<Formula> &Value,
                               const FunctionDecl &Function) {
  if (!Value || !llvm::all_of(llvm::make_first_range(Value->Terms),
                              llvm::IsaPred<ParmVarDecl>))
    return {};
  std::vector<int64_t> All{Value->Constant};
  for (const ParmVarDecl *Each : Function.parameters())
    All.push_back(Value->Terms.lookup(Each));
  return All;
}

bool hasVariableNumber(const Node &N, const Facts &F) {
  return N.any([&](const Node &Part) {
    const std::optional<Formula> Own =
        Part.variable() ? formulaOf(Part, F) : std::nullopt;
    return Own && !Own->exact();
  });
}

bool mayBeRefused(const Node &N, const Facts &F) {
  BodySet Vetting;
  for (const CallEdge &E : N.In->Outgoing)
    if (E.isCall() && E.At->Last < N.First && hasVariableNumber(*E.At, F))
      Vetting.insert(E.To);
  addCallees(Vetting, std::mem_fn(&CallEdge::isCall));
  auto Vets = [&](const Node &Each) {
    return F.index().isIndirectCall(Each) && hasVariableNumber(Each, F);
  };
  return N.In->any([&](const Node &Each) {
    return Each.Last < N.First && Vets(Each);
  }) || llvm::any_of(Vetting, [&](const Body *B) { return B->any(Vets); });
}

namespace {

/// Replaces the variables of formulas with values, working outwards: first the
/// counters of the loops around a node, and then its function's parameters.
class Sampler {
public:
  explicit Sampler(const Facts &F)
      : F(F), Steps(Budget::forQuestion(F.index().unfollowed())) {}

  using Formulas = SmallVector<Formula, 2>;

  /// \p Trail has the node that was asked about, and then the sources so far.
  void visit(const Formulas &All, const SmallVector<const Node *, 4> &Trail,
             const Node &At) {
    const VarDecl *Open = nullptr;
    for (const Formula &Each : All)
      for (const VarDecl *Var : llvm::make_first_range(Each.Terms))
        if (!Open || !isa<ParmVarDecl>(Var))
          Open = Var;
    if (!Steps.spend(*Trail.front()))
      return;
    if (Trail.size() > LongestTrail)
      return F.index().unfollowed().add(*Trail.front(), Obstacle::TooDeep);
    if (!Open)
      add(All, Trail);
    else if (const std::optional<Count> Loop = countOf(*Open, At, F);
             Loop && Loop->End)
      visitPasses(All, *Open, *Loop, *Loop->End, Trail, At);
    else if (isa<ParmVarDecl>(Open) && !loopOver(*Open, At))
      visitCallers(All, Trail, *At.In);
  }

  std::vector<Sample> Found;

private:
  static constexpr size_t LongestTrail = 8;

  static bool substitute(Formulas &All, const VarDecl *Var,
                         const std::optional<Formula> &Value) {
    return llvm::all_of(All, [&](Formula &Each) {
      const int64_t Factor = Each.Terms.lookup(Var);
      Each.Terms.erase(Var);
      const std::optional<Formula> New = !Factor ? Each
                                         : Value ? Each.plus(*Value, Factor)
                                                 : std::nullopt;
      Each = New.value_or(Each);
      return New.has_value();
    });
  }

  void visitPasses(const Formulas &All, const VarDecl &Counter,
                   const Count &Loop, const Formula &End,
                   SmallVector<const Node *, 4> Trail, const Node &At) {
    Trail.push_back(Loop.Loop);
    const int64_t Sign = Loop.Step > 0 ? 1 : -1;
    // With larger steps, the last value needs a division.
    std::optional<Formula> Last;
    if (Loop.Step == Sign)
      Last = End.plus({-Sign});
    else if (Loop.First.exact() && End.exact())
      Last = Loop.First.plus(
          {(End.Constant - Sign - Loop.First.Constant) / Loop.Step}, Loop.Step);
    for (const std::optional<Formula> &Value :
         {std::optional(Loop.First), Loop.First.plus({Loop.Step}), Last}) {
      // The pass is made if these two are not negative. They are worked out
      // with the rest, and dropped from the sample.
      const std::optional<Formula> Done = Value ? Value->plus(Loop.First, -1)
                                                : std::nullopt,
                                   Left = Value ? End.plus(*Value, -1)
                                                : std::nullopt;
      const std::optional<Formula> Since = Done ? Formula().plus(*Done, Sign)
                                                : std::nullopt,
                                   Until = Left ? Formula{-1}.plus(*Left, Sign)
                                                : std::nullopt;
      if (Formulas New = All;
          Since && Until && substitute(New, &Counter, Value)) {
        New.append({*Since, *Until});
        visit(New, Trail, At);
      }
    }
  }

  void visitCallers(const Formulas &All,
                    const SmallVector<const Node *, 4> &Trail, const Body &B) {
    for (const Call &C : B.callers())
      visitCall(All, C, Trail);
    const ExternalUses *Far =
        B.Exported && !B.function()->isMain()
            ? F.others().usesOf(*B.Owner, ExternalUses::HostCalls)
            : nullptr;
    for (const ExternalCall &C :
         Far ? ArrayRef(Far->Calls) : ArrayRef<ExternalCall>()) {
      Formulas New = All;
      if (llvm::all_of(
              C.Given,
              [&](const KnownArgument &Each) {
                return Each.Position <
                           static_cast<int>(B.function()->getNumParams()) &&
                       substitute(New,
                                  B.function()->getParamDecl(Each.Position),
                                  Formula{Each.Value});
              }) &&
          llvm::all_of(New, std::mem_fn(&Formula::exact)))
        add(New, Trail, &C);
    }
  }

  void visitCall(Formulas All, const Call &C,
                 SmallVector<const Node *, 4> Trail) {
    const FunctionDecl &Callee = *F.index().bodyOf(C.Callee)->function();
    Trail.push_back(C.At);
    if (C.At->In->function() != &Callee && F.execution().runsOnHost(*C.At) &&
        llvm::all_of(llvm::zip(Callee.parameters(), C.Args), [&](auto Pair) {
          const auto [Parameter, Argument] = Pair;
          return !Parameter->getType()->isIntegerType() ||
                 substitute(All, Parameter, formulaOf(*Argument, F));
        }))
      visit(All, Trail, *C.At);
  }

  /// Adds the sample, if the calls of \p Trail surely lead to its first node.
  void add(const Formulas &All, ArrayRef<const Node *> Trail,
           const ExternalCall *Far = nullptr) {
    const Invocation *Run = &F.execution().given(
        *Trail.back()->In,
        Far ? ArrayRef(Far->Given) : ArrayRef<KnownArgument>());
    // A test around the outermost call knows nothing of the values that it
    // passes, unless they come from a loop.
    bool MayBeTested = Far || Trail.back()->is<ForStmt>();
    for (size_t I = Trail.size(); I-- > 0;) {
      if (I > 0 && Trail[I]->is<ForStmt>())
        continue;
      const Node &N = *Trail[I];
      const unsigned Since =
          !Far && Trail.back()->is<ForStmt>() && N.In == Trail.back()->In
              ? Run->flow().position(*Trail.back()->Children[0])
              : 0;
      if (!Run->reaches(N) ||
          (std::exchange(MayBeTested, true) &&
           (Run->isAvoidable(N, Since) || mayBeRefused(N, F))))
        return;
      if (const std::optional<Call> C = I > 0 ? Call::at(N) : std::nullopt)
        Run = &Run->enter(*C, *F.index().bodyOf(C->Callee));
    }
    Sample New{{}, {Trail.begin() + 1, Trail.end()}, Far ? &Far->At : nullptr};
    for (const Formula &Each : All)
      New.Values.push_back(Each.Constant);
    Found.push_back(std::move(New));
  }

  const Facts &F;
  Budget Steps;
};

} // namespace

std::optional<Sample> secondPassOf(const Formula &Value, const Node &At,
                                   const Facts &F) {
  if (Value.Terms.size() != 1)
    return std::nullopt;
  const auto [Counter, Factor] = Value.Terms.front();
  const std::optional<Count> Loop = countOf(*Counter, At, F);
  if (!Loop || Loop->End || !Loop->First.exact() ||
      !F.execution().runsOnHost(At))
    return std::nullopt;
  const Invocation &Run = F.execution().given(*At.In, {});
  const Node &Test = *Loop->Loop->child(Loop->Loop->as<ForStmt>()->getCond());
  std::optional<Formula> Second = Loop->First.plus({Loop->Step});
  if (Second)
    Second = Formula{Value.Constant}.plus(*Second, Factor);
  if (!Second || Run.isAvoidable(At, Run.flow().position(Test) + 1))
    return std::nullopt;
  return Sample{{Second->Constant}, {Loop->Loop}};
}

std::vector<Sample> samplesOf(ArrayRef<Formula> Formulas, const Node &At,
                              const Facts &F) {
  Sampler Search(F);
  Search.visit({Formulas.begin(), Formulas.end()}, {&At}, At);
  llvm::erase_if(Search.Found, [&](const Sample &S) {
    return llvm::any_of(llvm::drop_begin(S.Values, Formulas.size()),
                        [](int64_t Margin) { return Margin < 0; });
  });
  for (Sample &S : Search.Found)
    S.Values.truncate(Formulas.size());
  return std::move(Search.Found);
}

} // namespace cusym
