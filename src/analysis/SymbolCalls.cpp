// Finds the calls that take a symbol and judges what each is given.
#include "cusym/Analysis.h"
#include "clang/AST/ASTContext.h"

using namespace clang;

namespace cusym {

static SymbolCall describe(const Call &C, int Position,
                           const CodeIndex &Index) {
  SymbolCall SC;
  SC.C = C;
  SC.Symbol = C.Args[Position];
  SC.ByReference =
      C.Callee->getParamDecl(Position)->getType()->isReferenceType();
  SC.Key = SC.ByReference ? objectPath(*SC.Symbol, Index, Aliases::Follow)
                          : pointeePath(*SC.Symbol, Index, Aliases::Follow);
  return SC;
}

void Analysis::findSymbolCalls(const Matches &Found) {
  for (const CallExpr *E : Found.SymbolCalls)
    for (const Node *N : Index.occurrences(E)) {
      const std::optional<Call> C = Call::at(*N);
      if (!C || !N->In->OnHost)
        continue;
      const RuntimeFunction *Api = runtimeFunction(C->Callee);
      const int Position = Api ? Api->position(Role::Symbol)
                               : Project.symbolParameter(*C->Callee);
      if (!C->arg(Position) ||
          Position >= static_cast<int>(C->Callee->getNumParams()))
        continue;
      SymbolCall &SC = SymbolCalls.emplace_back(describe(*C, Position, Index));
      SymbolArguments.insert(SC.Symbol);
      SC.Api = Api;
      SC.Count = SC.arg(Role::Count);
      if (!SC.Count || !SC.arg(Role::Offset))
        continue;
      SC.Goes =
          Api->has(Role::Source) ? SymbolCall::Upload : SymbolCall::Download;
      SC.Buffer =
          SC.arg(Api->has(Role::Source) ? Role::Source : Role::Destination);
      SC.Bytes = constantValue(*SC.Count, Index);
      SC.Offset = constantValue(*SC.arg(Role::Offset), Index);
    }
  // The list grows as wrappers are found, and their wrappers in turn.
  for (size_t Done = 0; Done != SymbolCalls.size();) {
    const SymbolCall &SC = SymbolCalls[Done++];
    addWrapperCalls(SC);
    if (!SC.Key)
      continue;
    const VarDecl *Var = SC.Key->Var->getCanonicalDecl();
    CallsOf[Var].push_back(&SC);
    const std::optional<AccessPath> Buffer =
        SC.Buffer ? pointeePath(*SC.Buffer, Index, Aliases::Follow)
                  : std::nullopt;
    if (Buffer && Buffer->Var->getCanonicalDecl() == Var)
      Staged.insert(Var);
  }
}

/// The parameter whose value \p N is.
static const ParmVarDecl *parameterAt(const Node &N, const CodeIndex &Index) {
  const auto *Parameter =
      dyn_cast_or_null<ParmVarDecl>(definingValue(N, Index).variable());
  return Parameter && Index.isUnchanged(*Parameter) ? Parameter : nullptr;
}

/// The parameter that \p SC hands to the runtime as it came.
static const ParmVarDecl *forwardedParameter(const SymbolCall &SC,
                                             const CodeIndex &Index) {
  if (SC.Key)
    return SC.Key->offset() == 0 && SC.Key->Var->getType()->isReferenceType()
               ? dyn_cast<ParmVarDecl>(SC.Key->Var)
               : nullptr;
  if (!SC.ByReference)
    return parameterAt(*SC.Symbol, Index);
  const Node &Object = SC.Symbol->inner();
  const auto *Op = Object.as<UnaryOperator>();
  return Op && Op->getOpcode() == UO_Deref
             ? parameterAt(*Object.Children[0], Index)
             : nullptr;
}

/// Whether the function that makes the call \p SC returns the address it gets.
static bool returnsAddress(const SymbolCall &SC) {
  const bool IsLookup = SC.Api && SC.Api->Name == "cudaGetSymbolAddress";
  const Node *Slot = IsLookup ? &SC.arg(Role::Result)->core() : nullptr;
  const VarDecl *Address = Slot && Slot->is<UnaryOperator>()
                               ? Slot->Children[0]->variable()
                               : nullptr;
  return SC.C.At->In->any([&](const Node &N) {
    if (!N.is<ReturnStmt>() || N.Children.empty() || N.isConditional())
      return false;
    const Node &Value = N.Children[0]->core();
    return Address ? Value.variable() == Address
                   : SC.ReturnsAddress && &Value == SC.C.At;
  });
}

void Analysis::addWrapperCalls(const SymbolCall &Inner) {
  const Node &Site = *Inner.C.At;
  const ParmVarDecl *Parameter = forwardedParameter(Inner, Index);
  // Behind a test, the function may accept other things than symbols as well.
  if (!Parameter || Parameter->getDeclContext() != Site.In->function() ||
      (!Inner.Key && Parameter->getType()->isReferenceType()) ||
      Site.isConditional() || Site.In->any([&](const Node &N) {
        return N.Last < Site.First && N.is<ReturnStmt>();
      }))
    return;
  // A function that asks whether it was given a symbol, or that has another use
  // for the pointer, is prepared for the answer no.
  const FunctionDecl &Function = *Site.In->function();
  if ((Inner.Goes == SymbolCall::Query &&
       Function.getReturnType()->isBooleanType()) ||
      (!Inner.Key &&
       llvm::any_of(Index.references(Parameter), [&](const Node *Ref) {
         while (Ref && !SymbolArguments.contains(Ref) && !Ref->Initialises)
           Ref = Ref->Parent;
         return !Ref;
       })))
    return;
  const bool ReturnsAddress = returnsAddress(Inner);
  const int Position = static_cast<int>(Parameter->getFunctionScopeIndex());
  for (const Node *Caller : Site.In->Callers) {
    const std::optional<Call> C = Call::at(*Caller);
    if (!C || !Caller->In->OnHost || !C->arg(Position) ||
        !SymbolArguments.insert(C->arg(Position)).second)
      continue;
    auto Outer = [&](const Node *Argument) -> const Node * {
      const ParmVarDecl *P = Argument ? parameterAt(*Argument, Index) : nullptr;
      return P && P->getDeclContext() == Site.In->function()
                 ? C->arg(static_cast<int>(P->getFunctionScopeIndex()))
                 : nullptr;
    };
    SymbolCall &SC = SymbolCalls.emplace_back(describe(*C, Position, Index));
    SC.Goes = Inner.Goes;
    SC.ReturnsAddress = ReturnsAddress;
    SC.Buffer = Outer(Inner.Buffer);
    SC.Count = Outer(Inner.Count);
    SC.Bytes = SC.Count ? constantValue(*SC.Count, Index) : Inner.Bytes;
    SC.Offset = Inner.Offset;
  }
}

const VarDecl *Analysis::deviceVariableNamed(StringRef Name) const {
  llvm::SmallSetVector<const VarDecl *, 2> Found;
  auto Consider = [&](const VarDecl *Var) {
    if (Var && Var->getIdentifier() &&
        (Var->getName() == Name ||
         (Name.contains(':') && Var->getQualifiedNameAsString() == Name)) &&
        (hasShadow(spaceOf(*Var)) || spaceOf(*Var) == MemorySpace::Managed))
      Found.insert(Var->getCanonicalDecl());
  };
  for (const NamedDecl *D :
       context().getTranslationUnitDecl()->lookup(&context().Idents.get(Name)))
    Consider(dyn_cast<VarDecl>(D));
  if (Found.empty())
    for (const VarDecl *Var : Index.globals())
      Consider(Var);
  return Found.size() == 1 ? Found.front() : nullptr;
}

void Analysis::judgeHostSymbol(const SymbolCall &SC, const VarDecl &Var) {
  const Node &Symbol = *SC.Symbol;
  if (const std::optional<AccessPath> Buffer =
          SC.Buffer ? pointeePath(*SC.Buffer, Index, Aliases::Stop)
                    : std::nullopt;
      Buffer && hasShadow(spaceOf(*Buffer->Var))) {
    Explained.insert(Buffer->Root);
    return add(Mistake::SymbolIsSwapped, SC, Symbol, Buffer->Var);
  }
  if (const VarDecl *Held = HoldsShadow.lookup(&Symbol))
    return add(Mistake::SymbolIsHolder, SC, Symbol, Held);
  if (const VarDecl *Hidden = Var.isLocalVarDecl() && Var.getIdentifier()
                                  ? deviceVariableNamed(Var.getName())
                                  : nullptr)
    return add(Mistake::SymbolIsHidden, SC, Symbol, Hidden);
  if (Var.getType()->isPointerType() && isAllocated(Var, Index))
    return add(Mistake::SymbolIsDeviceAddress, SC, Symbol, nullptr);
  if (const auto *Parameter = dyn_cast<ParmVarDecl>(&Var)) {
    // Copying a variable into this parameter is part of the same mistake.
    for (const Node *Caller : Symbol.In->Callers)
      if (const std::optional<Call> C = Call::at(*Caller))
        if (const Node *Argument =
                C->arg(static_cast<int>(Parameter->getFunctionScopeIndex()));
            Argument && Index.references(Parameter).size() == 1)
          Argument->each([&](const Node &N) { Explained.insert(&N); });
    return add(Mistake::SymbolIsParameter, SC, Symbol, &Var);
  }
  add(Mistake::SymbolIsHostObject, SC, Symbol, &Var);
}

/// Whether \p Path may lead anywhere but to the start of its variable.
static bool isLaterPart(const AccessPath &Path, const ASTContext &Ctx) {
  if (const std::optional<int64_t> Offset = Path.offset())
    return *Offset != 0;
  return sizeOf(Path.Var->getType(), Ctx) != sizeOf(Path.type(), Ctx);
}

void Analysis::judgeSymbol(const SymbolCall &SC) {
  const Node &Symbol = *SC.Symbol;
  if (Symbol.expr()->containsErrors())
    return;
  if (const auto *Text = definingValue(Symbol, Index).as<StringLiteral>())
    return add(Mistake::SymbolIsString, SC, Symbol,
               deviceVariableNamed(Text->getBytes()));
  if (const VarDecl *Var = HoldsAddress.lookup(&Symbol))
    return add(Mistake::SymbolIsDeviceAddress, SC, Symbol, Var);

  if (SC.Key) {
    const VarDecl &Var = *SC.Key->Var;
    const MemorySpace Space = spaceOf(Var);
    if (Var.getType()->isReferenceType() || Space == MemorySpace::Unknown)
      return;
    if (Space == MemorySpace::Host)
      judgeHostSymbol(SC, Var);
    else if (Space == MemorySpace::Shared)
      add(Mistake::SymbolIsShared, SC, Symbol, &Var);
    else if (isLaterPart(*SC.Key, context()))
      add(Mistake::SymbolIsPart, SC, Symbol, &Var);
    return;
  }

  const Node &Value = Symbol.inner();
  if (SC.ByReference && Value.expr()->isGLValue()) {
    // A member or an element that holds an address is no better than a local.
    if (const VarDecl *Held = HoldsShadow.lookup(&Symbol))
      return add(Mistake::SymbolIsHolder, SC, Symbol, Held);
    // A method may be called on a device variable, but hardly only elsewhere.
    const auto *Member = Value.as<MemberExpr>();
    const auto *Field =
        Member ? dyn_cast<FieldDecl>(Member->getMemberDecl()) : nullptr;
    if (Field && !Field->getType()->isReferenceType() &&
        Value.Children[0]->core().is<CXXThisExpr>() &&
        !IsShadow.contains(&Symbol))
      add(Mistake::SymbolIsHostObject, SC, Symbol, nullptr);
    return;
  }
  const VarDecl *Named = Symbol.core().variable();
  if (Named && Named->getType()->isPointerType() &&
      hasShadow(spaceOf(*Named))) {
    Explained.insert(&Symbol.core());
    return add(Mistake::SymbolIsValue, SC, Symbol, Named);
  }
  if (Named && Named->getType()->isPointerType() && isAllocated(*Named, Index))
    return add(Mistake::SymbolIsDeviceAddress, SC, Symbol, nullptr);
  if (!SC.ByReference)
    return;
  // The template takes the address of the temporary that it is given.
  const std::optional<AccessPath> Pointee =
      pointeePath(Value, Index, Aliases::Follow);
  const MemorySpace Space =
      Pointee ? spaceOf(*Pointee->Var) : MemorySpace::Host;
  if (Pointee && (Space != MemorySpace::Host ||
                  Pointee->Var->getType()->isReferenceType()))
    add(Mistake::SymbolIsAddress, SC, Symbol, Pointee->Var);
  else if (const VarDecl *Held = HoldsShadow.lookup(&Symbol))
    add(Mistake::SymbolIsHolder, SC, Symbol, Held);
  else
    add(Mistake::SymbolIsHostObject, SC, Symbol,
        Pointee ? Pointee->Var : nullptr);
}

} // namespace cusym
