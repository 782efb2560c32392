// Device variables that kernels raise, and what the host does with the count.
#include "summary/Builder.h"

using namespace clang;

namespace cusym::summary {

/// The atomic operation that \p Ref, or a part of it, is the target of.
static std::optional<Call> atomicAt(const Node &Ref) {
  const Node *N = &widestPart(Ref);
  while (N->Parent && (N->Parent->is<ParenExpr, CastExpr>() ||
                       N->Parent->operandOf(UO_AddrOf)))
    N = N->Parent;
  const std::optional<Call> C = Call::taking(*N);
  return C && C->has(Trait::Raises) && C->Args.size() == 2 && C->Args[0] == N
             ? C
             : std::nullopt;
}

bool raises(const Node &Ref, const Facts &F) {
  // Of a number that is no constant, only the type can tell the sign.
  auto IsPositive = [&](const Node &Value) {
    const std::optional<int64_t> Known = F.constant(Value.core());
    return Known ? *Known > 0 && *Known <= INT32_MAX
                 : Value.core().type()->isUnsignedIntegerType();
  };
  if (const std::optional<Call> C = atomicAt(Ref))
    return IsPositive(*C->Args[1]);
  const Access How = accessTo(widestPart(Ref));
  if (!How.stores())
    return false;
  const auto *Step = How.Operation->as<UnaryOperator>();
  const auto *Op = How.Operation->as<BinaryOperator>();
  if (!Op)
    return Step && Step->isIncrementOp();
  const Node &Value = *How.Operation->Children[1];
  // A flag is raised by setting it.
  return Op->getOpcode() == BO_Assign ? F.constant(Value) == 1
                                      : (Op->getOpcode() == BO_AddAssign ||
                                         Op->getOpcode() == BO_OrAssign) &&
                                            IsPositive(Value);
}

/// The member or the variable that \p N is, or is an element of.
static const Decl *innermostHolder(const Node &N) {
  const std::optional<Cell> Own = cellOf(N.core());
  if (!Own)
    return nullptr;
  for (const Selector &Step : llvm::reverse(Own->Path))
    if (Step.Field)
      return Step.Field;
  return Own->Holder;
}

namespace {

/// A device variable, and the download or the call that brings its value.
struct Fetched {
  const VarDecl *Var = nullptr;
  const Node *By = nullptr;
};

} // namespace

/// The device variable that \p Value is a copy of.
static Fetched fetchedBy(const Node &Value, const Facts &F, int Depth = 3) {
  const Node &N = Value.core();
  Fetched Found;
  const std::optional<Call> C = Call::at(N);
  if (const Body *Callee = C && Depth ? F.index().calleeOf(*C) : nullptr)
    Callee->each([&](const Node &Part) {
      if (Part.is<ReturnStmt>() && !Part.Children.empty() && !Found.Var)
        Found = {fetchedBy(*Part.Children[0], F, Depth - 1).Var, &N};
    });
  const Decl *Holder = innermostHolder(N);
  if (!Holder)
    return Found;
  // The host may work on its copy, as by taking off the last round's count.
  if (llvm::any_of(F.index().references(Holder), [](const Node *Ref) {
        return accessTo(widestPart(*Ref)).Kind == Access::Update;
      }))
    return {};
  for (const SymbolCall &SC : F.symbolCalls())
    if (SC.Does == Operation::Download && SC.Var && SC.Buffer &&
        SC.C.At->In == N.In && innermostHolder(*SC.Buffer) == Holder) {
      if (Found.Var && Found.Var != SC.Var)
        return {};
      Found = {SC.Var, SC.C.At};
    }
  if (const VarDecl *Var = N.variable();
      !Found.Var && Depth && Var && Var->isLocalVarDecl())
    for (const Store &Each : F.stores().to(Var))
      if (Each.Value && Each.Value->core().is<CallExpr>() && !Found.Var)
        Found = fetchedBy(*Each.Value, F, Depth - 1);
  return Found;
}

/// Whether \p Total outlasts the download \p By, and so gathers several.
static bool outlasts(const Node &Total, const Node &By, const Facts &F) {
  const Decl *Holder = innermostHolder(Total);
  const auto *Var = dyn_cast_or_null<VarDecl>(Holder);
  const Node *Start = Var ? F.index().declaration(Var) : nullptr;
  const Node *Round = &By;
  while (Round->Parent &&
         !(Round->isRepeated() && !Round->Parent->is<DoStmt>()))
    Round = Round->Parent;
  return Holder &&
         (!Start || !Round->contains(*Start) || Var->isStaticLocal()) &&
         llvm::none_of(F.index().references(Holder), [&](const Node *Ref) {
           return Round->contains(*Ref) &&
                  accessTo(widestPart(*Ref)).Kind == Access::Store;
         });
}

/// Whether a kernel that \p In launches gets \p Limit, and compares it with
/// the place that an atomic operation on \p Counter hands out.
static bool isCapacity(const Node &Limit, const VarDecl &Counter,
                       const Body &In, const Facts &F) {
  auto IsSlot = [&](const Node &N) {
    const Node &Value = definingValue(N, F);
    return llvm::any_of(F.index().references(&Counter), [&](const Node *Ref) {
      return atomicAt(*Ref).value_or(Call()).At == &Value;
    });
  };
  auto BoundsSlot = [&](const Node *Ref) {
    const Node *N = &Ref->withCasts();
    const auto *Op = N->parentAs<BinaryOperator>();
    return Op && Op->isRelationalOp() &&
           IsSlot(*N->Parent->Children[N == N->Parent->Children[0]]);
  };
  const Decl *Holder = innermostHolder(Limit);
  return Holder && In.any([&](const Node &N) {
    const std::optional<Call> C =
        N.is<CUDAKernelCallExpr>() ? Call::at(N) : std::nullopt;
    const Body *Kernel = C ? F.index().bodyOf(C->Callee) : nullptr;
    if (Kernel)
      for (const auto &[Argument, Parameter] :
           llvm::zip(C->Args, Kernel->function()->parameters()))
        if (innermostHolder(*Argument) == Holder &&
            llvm::any_of(F.index().references(Parameter), BoundsSlot))
          return true;
    return false;
  });
}

namespace {

struct CounterTest {
  Action::KindTy Kind;
  const VarDecl *Var;
  /// What the test gives for the higher value.
  bool IfHigh;
};

} // namespace

static std::optional<CounterTest> counterTestAt(const Node &Test,
                                                const Facts &F) {
  const Node &N = Test.core();
  if (const Node *Operand = N.operandOf(UO_LNot)) {
    std::optional<CounterTest> Inner = counterTestAt(*Operand, F);
    if (Inner)
      Inner->IfHigh = !Inner->IfHigh;
    return Inner;
  }
  const auto *Op = N.as<BinaryOperator>();
  if (!Op) {
    const VarDecl *Var = fetchedBy(N, F).Var;
    return Var ? std::optional(CounterTest{Action::TestForZero, Var, true})
               : std::nullopt;
  }
  for (const bool IsRight : {false, true}) {
    const VarDecl *Var =
        Op->isComparisonOp() ? fetchedBy(*N.Children[IsRight], F).Var : nullptr;
    if (!Var)
      continue;
    const Node &Other = *N.Children[!IsRight];
    const BinaryOperatorKind Kind =
        IsRight ? BinaryOperator::reverseComparisonOp(Op->getOpcode())
                : Op->getOpcode();
    const bool IfHigh = Kind == BO_GT || Kind == BO_NE;
    if (F.constant(Other) == 0 && Kind != BO_LT && Kind != BO_GE)
      return CounterTest{Action::TestForZero, Var, IfHigh};
    if ((Kind == BO_GT || Kind == BO_LE) && isCapacity(Other, *Var, *N.In, F))
      return CounterTest{Action::TestForOverflow, Var, IfHigh};
  }
  return std::nullopt;
}

/// Where the code goes on if the test of \p From gives \p Result. In a `do`,
/// an operand that decides `&&` or `||` still leads to the test of the whole.
static Moment momentAfter(const ControlFlow::Block &From, bool Result,
                          ArrayRef<ControlFlow::Block> Blocks) {
  const ControlFlow::Block &Next = Blocks[From.Edges[!Result].To];
  const auto *Whole = Next.Test && Next.Test != From.Test &&
                              Next.Test->contains(*From.Test) &&
                              Next.Edges.size() == 2
                          ? Next.Test->core().as<BinaryOperator>()
                          : nullptr;
  return Whole && Whole->getOpcode() == (Result ? BO_LOr : BO_LAnd)
             ? momentAfter(Next, Result, Blocks)
             : Next.Steps.First;
}

void Builder::addCounterUses(const Body &B) {
  if (!HasCounters)
    return;
  B.each([&](const Node &N) {
    const auto *Op = N.as<BinaryOperator>();
    if (!Op || Op->getOpcode() != BO_AddAssign)
      return;
    // The bins of one download may be added up into one number.
    const auto [Var, By] = fetchedBy(*N.Children[1], F);
    if (Var && outlasts(*N.Children[0], *By, F) &&
        (!Var->getType()->isArrayType() || pathTo(*N.Children[0]).IsPart))
      act(Action::Sum, N).Variable = entity(*Var);
  });
  const ArrayRef<ControlFlow::Block> Blocks = flowOf(B).blocks();
  for (const ControlFlow::Block &Each : Blocks) {
    const std::optional<CounterTest> Test =
        Each.Test && Each.Edges.size() == 2 &&
                Each.Edges[0].Kind == ControlFlow::Edge::IfTrue
            ? counterTestAt(*Each.Test, F)
            : std::nullopt;
    if (!Test || !Test->Var->getType()->isScalarType())
      continue;
    Action &Made = act(Test->Kind, *Each.Test);
    Made.Variable = entity(*Test->Var);
    Made.IfHigh = momentAfter(Each, Test->IfHigh, Blocks);
    Made.IfLow = momentAfter(Each, !Test->IfHigh, Blocks);
  }
}

} // namespace cusym::summary
