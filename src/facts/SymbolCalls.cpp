// Finds the calls that take a symbol, and the wrappers around them.
#include "cusym/facts/Facts.h"
#include "clang/AST/ASTContext.h"

using namespace clang;

namespace cusym {

std::optional<CopyKind> copyKind(const Call &C, const Facts &F) {
  const Node *Kind = C.arg(Role::Kind);
  return asCopyKind(Kind ? F.constant(*Kind) : std::nullopt);
}

const Node *otherSide(const Sink &End) {
  const std::optional<Call> C =
      End.isCopy() && !End.Far ? Call::taking(*End.At) : std::nullopt;
  return C ? C->arg(End.writes() ? Role::Source : Role::Destination) : nullptr;
}

namespace {

class SymbolCallFinder {
public:
  explicit SymbolCallFinder(const Facts &F) : F(F) {
    for (const SymbolCall &SC : F.symbolCalls())
      Symbols.insert(SC.Symbol);
  }

  std::deque<SymbolCall> run(const Matches &Found) {
    for (const CallExpr *E : Found.SymbolCalls)
      for (const Node *N : F.index().occurrences(E))
        if (const std::optional<Call> C = Call::at(*N);
            C && F.execution().runsOnHost(*N))
          addDirectCall(*C);
    for (const Use &U : F.uses())
      for (const auto &[Argument, Far] : U.Ends.Wrappers)
        if (const std::optional<Call> C = Call::taking(*Argument);
            C && !Symbols.contains(Argument))
          addWrapperCall(*C, C->indexOf(*Argument), *Far);
    // The list grows as wrappers are found, and their wrappers in turn.
    for (size_t Done = 0; Done != Calls.size(); ++Done)
      addWrapperCalls(Calls[Done]);
    for (SymbolCall &SC : Calls) {
      if (!SC.Var || !hasShadow(F.spaceOf(*SC.Var)))
        continue;
      if (SC.ReturnsAddress)
        SC.Address = follow(*SC.C.At, Start::Pointer, F);
      else if (SC.C.performs(Operation::LookUpAddress))
        SC.Address = follow(*SC.C.arg(Role::Result), Start::ResultSlot, F);
    }
    return std::move(Calls);
  }

  /// The wrapper that the function around \p Inner is in \p Run.
  std::optional<Wrapper> describe(const SymbolCall &Inner,
                                  const Invocation &Run) const {
    const FunctionDecl *Function = Run.body().function();
    const ParmVarDecl *Parameter = forwardedParameter(Inner);
    // A function that asks whether it was given a symbol is prepared for a no.
    // Behind a test, it may accept other things than symbols.
    if (!Parameter ||
        (!Inner.isCopy() && Function->getReturnType()->isBooleanType()) ||
        !Run.reaches(*Inner.C.At) || Run.isAvoidable(*Inner.C.At))
      return std::nullopt;
    auto PositionOf = [&](const Node *Argument) {
      const ParmVarDecl *P = Argument ? parameterAt(*Argument) : nullptr;
      return P ? static_cast<int>(P->getFunctionScopeIndex()) : -1;
    };
    return Wrapper{Inner.Does,
                   returnsAddress(Inner),
                   static_cast<int>(Parameter->getFunctionScopeIndex()),
                   PositionOf(Inner.Buffer),
                   PositionOf(Inner.Count),
                   factorsOf(Inner.Size, *Function),
                   factorsOf(Inner.Start, *Function)};
  }

private:
  static void measure(SymbolCall &SC, std::optional<Formula> Size,
                      std::optional<Formula> Start) {
    SC.Bytes = Size ? Size->exact() : std::nullopt;
    SC.Offset = Start ? Start->exact() : std::nullopt;
    SC.Size = std::move(Size);
    SC.Start = std::move(Start);
  }

  SymbolCall &add(const Call &C, int Position) {
    SymbolCall &SC = Calls.emplace_back();
    SC.C = C;
    SC.Symbol = C.Args[Position];
    Symbols.insert(SC.Symbol);
    SC.ByReference =
        C.Callee->getParamDecl(Position)->getType()->isReferenceType();
    SC.Key = SC.ByReference ? objectPath(*SC.Symbol, F, Aliases::Follow)
                            : pointeePath(*SC.Symbol, F, Aliases::Follow);
    if (const MemorySpace Space =
            SC.Key ? F.spaceOf(*SC.Key->Var) : MemorySpace::Unknown;
        SC.Key && (hasShadow(Space) || Space == MemorySpace::Managed))
      SC.Var = SC.Key->Var;
    return SC;
  }

  void addDirectCall(const Call &C) {
    const RuntimeFunction *Api = C.api();
    const int Position = Api ? Api->position(Role::Symbol)
                             : F.project().symbolParameter(*C.Callee);
    if (!C.arg(Position) ||
        Position >= static_cast<int>(C.Callee->getNumParams()) ||
        (Api && C.Args.size() < Api->Roles.size()))
      return;
    SymbolCall &SC = add(C, Position);
    SC.Api = Api;
    SC.Does = Api ? Api->Does : Operation::Query;
    SC.Count = C.arg(Role::Count);
    if (!SC.Count)
      return;
    SC.Buffer =
        C.arg(SC.Does == Operation::Upload ? Role::Source : Role::Destination);
    measure(SC, formulaOf(*SC.Count, F), formulaOf(*C.arg(Role::Offset), F));
  }

  /// The parameter whose value \p N is.
  const ParmVarDecl *parameterAt(const Node &N) const {
    const auto *Parameter =
        dyn_cast_or_null<ParmVarDecl>(definingValue(N, F).variable());
    return Parameter && Parameter->getDeclContext() == N.In->function() &&
                   F.stores().isUnchanged(*Parameter)
               ? Parameter
               : nullptr;
  }

  /// The parameter that \p SC hands to the runtime as it came.
  const ParmVarDecl *forwardedParameter(const SymbolCall &SC) const {
    if (SC.Key)
      return SC.Key->offset() == 0 &&
                     SC.Key->Var->getType()->isReferenceType() &&
                     SC.Key->Var->getDeclContext() == SC.C.At->In->function()
                 ? dyn_cast<ParmVarDecl>(SC.Key->Var)
                 : nullptr;
    const Node *Pointer =
        SC.ByReference ? SC.Symbol->inner().operandOf(UO_Deref) : SC.Symbol;
    const ParmVarDecl *Parameter = Pointer ? parameterAt(*Pointer) : nullptr;
    // A function that has another use for the pointer accepts more than
    // symbols.
    if (!Parameter || Parameter->getType()->isReferenceType() ||
        llvm::any_of(F.index().references(Parameter), [&](const Node *Ref) {
          while (Ref && !Symbols.contains(Ref) && !Ref->Initialises)
            Ref = Ref->Parent;
          return !Ref;
        }))
      return nullptr;
    return Parameter;
  }

  /// Whether the function that makes the call \p SC returns the address it
  /// gets.
  bool returnsAddress(const SymbolCall &SC) const {
    const Node *Slot = SC.C.performs(Operation::LookUpAddress)
                           ? SC.C.arg(Role::Result)->core().operandOf(UO_AddrOf)
                           : nullptr;
    return (Slot || SC.ReturnsAddress) && SC.C.At->In->any([&](const Node &N) {
      if (!N.is<ReturnStmt>() || N.Children.empty() || N.isConditional())
        return false;
      const Node &Value = N.Children[0]->core();
      return &Value == SC.C.At ||
             llvm::any_of(F.definitionsAt(Value), [&](const Definition &D) {
               return D.at() == SC.C.At;
             });
    });
  }

  void addWrapperCall(const Call &C, int Position, const Wrapper &W) {
    auto Applied = [&](ArrayRef<int64_t> Factors) -> std::optional<Formula> {
      if (Factors.empty())
        return std::nullopt;
      std::optional<Formula> Sum = Formula{Factors.front()};
      for (const auto &[Factor, Argument] :
           llvm::zip(Factors.drop_front(), C.Args))
        if (Sum && Factor) {
          const std::optional<Formula> Given = formulaOf(*Argument, F);
          Sum = Given ? Sum->plus(*Given, Factor) : std::nullopt;
        }
      return Sum;
    };
    SymbolCall &SC = add(C, Position);
    SC.Does = W.Does;
    SC.ReturnsAddress = W.ReturnsAddress;
    SC.Buffer = C.arg(W.Buffer);
    SC.Count = C.arg(W.Count);
    measure(SC, Applied(W.Size), Applied(W.Start));
  }

  void addWrapperCalls(const SymbolCall &Inner) {
    const Body &Own = *Inner.C.At->In;
    if (Own.Incoming.empty() || !forwardedParameter(Inner))
      return;
    for (const Call &C : Own.callers())
      if (const auto Found =
              F.execution().runsOnHost(*C.At)
                  ? describe(Inner,
                             F.execution().general(*C.At->In).enter(C, Own))
                  : std::nullopt;
          Found && C.arg(Found->Symbol) &&
          !Symbols.contains(C.arg(Found->Symbol)))
        addWrapperCall(C, Found->Symbol, *Found);
  }

  const Facts &F;
  std::deque<SymbolCall> Calls;
  llvm::DenseSet<const Node *> Symbols;
};

} // namespace

std::deque<SymbolCall> findSymbolCalls(const Matches &Found, const Facts &F) {
  return SymbolCallFinder(F).run(Found);
}

std::vector<Wrapper> wrappersOf(const Invocation &Run, const Facts &F) {
  std::vector<Wrapper> All;
  for (const SymbolCall &SC : F.symbolCalls())
    if (const std::optional<Wrapper> Found =
            SC.C.At->In == &Run.body() && !SC.Var
                ? SymbolCallFinder(F).describe(SC, Run)
                : std::nullopt)
      All.push_back(*Found);
  return All;
}

bool isMeantToFail(const Node &N, const Facts &F) {
  const Node *Status = &N;
  while (Status->parentAs<ImplicitCastExpr>() || Status->parentAs<ParenExpr>())
    Status = Status->Parent;
  const auto *Op = Status->parentAs<BinaryOperator>();
  return Op && Op->isEqualityOp() &&
         llvm::any_of(Status->Parent->Children, [&](const Node *Side) {
           return Side != Status && F.constant(*Side).value_or(0) != 0;
         });
}

} // namespace cusym
