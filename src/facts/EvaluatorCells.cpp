// What stores and calls do to the constants.
#include "cusym/facts/AccessPath.h"
#include "facts/Evaluator.h"
#include "clang/AST/ASTContext.h"

using namespace clang;

namespace cusym {

/// Copying the constants must stay cheap, since each branch does it.
constexpr size_t MostCells = 64;

template <class MapT> static auto cellsOf(MapT &Known, const Decl *Holder) {
  const auto First = Known.lower_bound({Holder, {}});
  return llvm::make_range(
      First, std::find_if(First, Known.end(), [&](const auto &Entry) {
        return Entry.first.Holder != Holder;
      }));
}

template <class Fn> static void eraseIf(Constants &Known, Fn IsStale) {
  for (auto It = Known.begin(); It != Known.end();)
    It = IsStale(It->first) ? Known.erase(It) : std::next(It);
}

/// Adds to \p Out what \p Known says of the parts of \p From, as parts of \p
/// As.
static void copyParts(const Constants &Known, const Cell &From, const Cell &As,
                      Constants &Out) {
  for (const auto &[Part, Value] : cellsOf(Known, From.Holder))
    if (covers(From.Path, Part.Path) == Overlap::Yes)
      Out[{As.Holder, As.Path + Part.Path.rest(From.Path.size())}] = Value;
}

std::optional<Cell> Evaluator::locate(const Node &Object) {
  return cellOf(Object, [&](const Node &Index) {
    return value(Index).exact().value_or(Selector::AnyIndex);
  });
}

/// Whether every change of \p C is one that the solver sees.
bool Evaluator::isTracked(const Cell &C) const {
  const auto &Holders = Owner.shared(Run.B).Holders;
  const auto It = Holders.find(C.Holder);
  if (It == Holders.end() || covers(C.Path, C.Path) != Overlap::Yes ||
      llvm::any_of(It->second.Lost, [&](const Route &Lost) {
        return covers(Lost, C.Path) != Overlap::No;
      }))
    return false;
  if (!C.isIndirect())
    return true;
  // A member can be told from other memory by its name, and a parameter that
  // is bound to a temporary has no other name.
  if (!C.Path.empty())
    return C.Path.back().Field &&
           !C.Path.back().Field->getType()->isReferenceType();
  const QualType Type = C.variable()->getType();
  return Type->isRValueReferenceType() ||
         Type->getPointeeType().isConstQualified();
}

void Evaluator::set(const Cell &C, const Range &Value) {
  if (Value == Range() || !isTracked(C))
    return;
  if (On->Known.size() < MostCells || On->Known.count(C))
    On->Known[C] = Value;
  else
    Owner.Index.unfollowed().add(Run.B, Obstacle::TooManyValues);
}

void Evaluator::prune(unsigned Position) {
  const auto &Holders = Owner.shared(Run.B).Holders;
  eraseIf(On->Known, [&](const Cell &C) {
    return Holders.at(C.Holder).LastUse < Position;
  });
}

void Evaluator::describeObject(const Node &Object, const Cell &As,
                               Constants &Out) {
  const std::optional<Cell> Where = locate(Object);
  if (!Where)
    return;
  if (On)
    copyParts(On->Known, *Where, As, Out);
  const VarDecl *Var = Where->variable();
  const Node *Init = Var && Var->hasGlobalStorage() &&
                             Var->getType().isConstQualified() &&
                             Var->getType()->isRecordType()
                         ? Owner.Index.initialiser(Var)
                         : nullptr;
  if (Init && Init->core().is<InitListExpr>()) {
    Constants Parts;
    describe(*Init, {Var, {}}, Parts);
    copyParts(Parts, *Where, As, Out);
  }
}

/// Adds to \p Out what is known of the value of \p Outer, as if \p As held it.
void Evaluator::describe(const Node &Outer, const Cell &As, Constants &Out) {
  const Node &N = Outer.inner();
  if (!N.is<Expr>() || !Steps.spend(N))
    return;
  const std::optional<Call> C = Call::at(N);
  if (N.expr()->isGLValue()) {
    describeObject(N, As, Out);
  } else if (N.type()->isScalarType()) {
    if (const Range Value = value(N); !(Value == Range()))
      Out[As] = Value;
  } else if (N.is<InitListExpr>()) {
    for (const Node *Item : ArrayRef(N.Children).take_front(MostCells / 4))
      if (Item->expr()->isPRValue())
        describe(*Item, {As.Holder, As.Path + partInitialisedBy(*Item)}, Out);
  } else if (N.isCast(CK_NoOp) || N.isCast(CK_ConstructorConversion)) {
    describe(*N.Children[0], As, Out);
  } else if (C && C->isTrivialCopy()) {
    describe(*C->Args[0], As, Out);
  } else if (const Invocation::Solution *Made =
                 C && N.is<CXXConstructExpr>() ? outcome(*C) : nullptr;
             Made && C) {
    copyParts(Made->AtExit,
              {C->Callee->getCanonicalDecl(), {{Selector::Deref, 0}}}, As, Out);
  }
}

/// The solution of the callee of \p C, if that is worth the time.
const Invocation::Solution *Evaluator::outcome(const Call &C) const {
  constexpr unsigned DeepestCall = 3, LargestCallee = 400;
  const Body *Callee = Owner.Index.calleeOf(C);
  if (!Callee || C.At->In != &Run.B)
    return nullptr;
  if (Owner.Depth > DeepestCall ||
      Callee->Roots.back()->Last - Callee->Roots.front()->First >
          LargestCallee) {
    // The callee is still checked. Only the number that it returns is lost.
    if (Callee != &Run.B && !C.At->isDiscarded() &&
        C.At->type()->isIntegerType() && !C.At->type()->isEnumeralType() &&
        !C.At->type()->isBooleanType())
      Owner.Index.unfollowed().add(*C.At, Obstacle::TooDeep);
    return nullptr;
  }
  const auto It = Run.Solved.Arguments.find(C.At);
  const Invocation &Inner = Owner.invoke(
      *Callee, It == Run.Solved.Arguments.end() ? Constants() : It->second);
  const Invocation::Solution &Solved = Inner.solution();
  // In a recursion it is not finished.
  return Inner.Progress == Invocation::Done ? &Solved : nullptr;
}

void Evaluator::record(const Node &N) {
  Invocation::Solution &Solved = Run.Solved;
  if (N.isCast(CK_LValueToRValue)) {
    if (On->Known.empty())
      Solved.Values.erase(&N);
    else
      Solved.Values[&N] = value(N);
    return;
  }
  if (N.is<ReturnStmt>() && !N.Children.empty()) {
    const Range Value = value(*N.Children[0]);
    Solved.Result = Solved.Result ? Solved.Result->join(Value) : Value;
    return;
  }
  const std::optional<Call> C = Call::at(N);
  const Body *Callee = C ? Owner.Index.bodyOf(C->Callee) : nullptr;
  if (!C || !Callee || !(Callee->OnHost || Callee->OnDevice))
    return;
  Constants Passed;
  if (C->Object && !Callee->Creator)
    describeObject(*C->Object,
                   {Callee->Owner->getCanonicalDecl(), {{Selector::Deref, 0}}},
                   Passed);
  for (const auto &[Argument, Parameter] :
       llvm::zip(C->Args, Callee->function()->parameters())) {
    describe(*Argument, {Parameter, {}}, Passed);
    if (Parameter->getType()->isPointerType())
      describeObject(*Argument, {Parameter, {{Selector::Deref, 0}}}, Passed);
  }
  Solved.Arguments[&N] = std::move(Passed);
  Solved.Values.erase(&N);
  if (N.expr()->isPRValue() && N.type()->isIntegralOrEnumerationType() &&
      !N.isDiscarded())
    if (const Invocation::Solution *Inner = outcome(*C);
        Inner && Inner->Result && !constant(N).exact())
      Solved.Values[&N] = *Inner->Result;
}

/// What the runtime's call \p C stores in its result.
static Range resultOf(const Call &C, bool Succeeds) {
  if (C.performs(Operation::LookUpAddress) && Succeeds)
    return Range::when(true);
  const Node *Symbol = C.performs(Operation::LookUpSize)
                           ? &C.arg(Role::Symbol)->core()
                           : nullptr;
  if (Symbol && Symbol->operandOf(UO_AddrOf))
    Symbol = &Symbol->Children[0]->inner();
  const VarDecl *Var = Symbol ? Symbol->variable() : nullptr;
  // A reference may be to the first part of a variable, unless it is deduced.
  if (!Var ||
      !(Var->hasGlobalStorage() ||
        (Var->getType()->isReferenceType() && C.At->In->isInstantiation())) ||
      Symbol->type()->isVoidPointerType())
    return {};
  const std::optional<int64_t> Size =
      sizeOf(Symbol->type(), Var->getASTContext());
  return Size ? Range::of(*Size) : Range();
}

/// Forgets the members that \p N may change through another name.
void Evaluator::forgetAliases(const Node &N) {
  const bool IsCall = N.is<CallExpr, CXXConstructExpr>();
  const auto *Binary = N.as<BinaryOperator>();
  const auto *Unary = N.as<UnaryOperator>();
  const bool IsStore = (Binary && Binary->isAssignmentOp()) ||
                       (Unary && Unary->isIncrementDecrementOp());
  const auto *Member =
      IsStore ? N.Children[0]->inner().as<MemberExpr>() : nullptr;
  if (IsCall || Member)
    eraseIf(On->Known, [&](const Cell &C) {
      if (!C.isIndirect())
        return false;
      return llvm::any_of(C.Path, [&](const Selector &S) {
        return S.Field && (IsCall ? !Owner.Changes.indirect(*S.Field).empty()
                                  : S.Field == Member->getMemberDecl());
      });
    });
}

void Evaluator::apply(const Node &N) {
  const auto &StoresAt = Owner.shared(Run.B).StoresAt;
  const auto It = StoresAt.find(&N);
  if (It == StoresAt.end()) {
    forgetAliases(N);
    return;
  }
  Constants New;
  for (const auto &[Holder, S] : It->second) {
    const std::optional<Call> C = S->Value ? std::nullopt : Call::at(N);
    const auto Old = On->Known.find({Holder, S->Target});
    if (const auto *Op = N.as<CompoundAssignOperator>();
        Op && Old != On->Known.end() && N.type()->isIntegerType() &&
        !N.type()->isBooleanType() && !N.expr()->refersToBitField() &&
        locate(*N.Children[0]) == Old->first)
      New[Old->first] = arithmetic(
          BinaryOperator::getOpForCompoundAssignment(Op->getOpcode()),
          Old->second, value(*N.Children[1]), N);
    if (S->Kind != Store::Initialises && S->Kind != Store::Assigns)
      continue;
    if (S->Value)
      describe(*S->Value, {Holder, S->Target}, New);
    else if (C)
      New[{Holder, S->Target}] = resultOf(*C, On->Mark.At == &N);
  }
  forgetAliases(N);
  prune(Run.flow().position(N));
  for (const auto &Entry : It->second)
    eraseIf(On->Known, [&](const Cell &C) {
      return C.Holder == Entry.first &&
             covers(Entry.second->Target, C.Path) != Overlap::No;
    });
  for (const auto &[Where, Value] : New)
    set(Where, Value);
}

} // namespace cusym
