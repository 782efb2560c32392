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
      End.isCopy() ? Call::taking(*End.At) : std::nullopt;
  return C ? C->arg(End.writes() ? Role::Source : Role::Destination) : nullptr;
}

namespace {

class SymbolCallFinder {
public:
  explicit SymbolCallFinder(const Facts &F) : F(F) {}

  std::deque<SymbolCall> run(const Matches &Found) {
    for (const CallExpr *E : Found.SymbolCalls)
      for (const Node *N : F.index().occurrences(E))
        if (const std::optional<Call> C = Call::at(*N);
            C && F.execution().runsOnHost(*N))
          addDirectCall(*C);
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

private:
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
    SC.Bytes = F.constant(*SC.Count);
    SC.Offset = F.constant(*C.arg(Role::Offset));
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

  void addWrapperCalls(const SymbolCall &Inner) {
    const Body &Wrapper = *Inner.C.At->In;
    const ParmVarDecl *Parameter =
        Wrapper.Incoming.empty() ? nullptr : forwardedParameter(Inner);
    // A function that asks whether it was given a symbol is prepared for a no.
    if (!Parameter || (!Inner.isCopy() &&
                       Wrapper.function()->getReturnType()->isBooleanType()))
      return;
    const bool ReturnsAddress = returnsAddress(Inner);
    const int Position = static_cast<int>(Parameter->getFunctionScopeIndex());
    for (const Call &C : Wrapper.callers()) {
      if (!C.arg(Position) || Symbols.contains(C.arg(Position)) ||
          !F.execution().runsOnHost(*C.At))
        continue;
      // Behind a test, the function may accept other things than symbols.
      const Invocation &Run =
          F.execution().general(*C.At->In).enter(C, Wrapper);
      if (!Run.reaches(*Inner.C.At) || Run.isAvoidable(*Inner.C.At))
        continue;
      auto Outer = [&](const Node *Argument) -> const Node * {
        const ParmVarDecl *P = Argument ? parameterAt(*Argument) : nullptr;
        return P ? C.arg(static_cast<int>(P->getFunctionScopeIndex()))
                 : nullptr;
      };
      SymbolCall &SC = add(C, Position);
      SC.Does = Inner.Does;
      SC.ReturnsAddress = ReturnsAddress;
      SC.Buffer = Outer(Inner.Buffer);
      SC.Count = Outer(Inner.Count);
      SC.Bytes = SC.Count ? F.constant(*SC.Count) : Inner.Bytes;
      SC.Offset = Inner.Offset;
    }
  }

  const Facts &F;
  std::deque<SymbolCall> Calls;
  llvm::DenseSet<const Node *> Symbols;
};

} // namespace

std::deque<SymbolCall> findSymbolCalls(const Matches &Found, const Facts &F) {
  return SymbolCallFinder(F).run(Found);
}

} // namespace cusym
