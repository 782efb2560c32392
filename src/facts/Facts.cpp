#include "cusym/facts/Facts.h"
#include "cusym/facts/Workload.h"
#include "facts/KeptValues.h"
#include "clang/AST/ASTContext.h"

using namespace clang;

namespace cusym {

Facts::Facts(ASTContext &Ctx, Preprocessor &PP, const Matches &Found,
             const ProjectFunctions &Project, OtherFiles &Others)
    : PP(PP), Project(Project), Others(Others), Ifs(PP), Spaces(PP, Ifs),
      Index(Ctx, Ifs,
            [&](const Body &B) {
              const ExternalUses *Far =
                  Others.usesOf(*B.Owner, ExternalUses::HostCalls);
              return Far && !Far->Calls.empty();
            }),
      Changes(Index), Runs(Index, Changes, Others), Defined(Index, Changes),
      Variables(Found.Variables.begin(), Found.Variables.end()) {
  for (const VarDecl *Var : Variables)
    for (const Node *Ref : Index.references(Var))
      if (Ref->In->OnHost && Ref->variable() && hasShadow(spaceOf(*Var)) &&
          Runs.runsOnHost(*Ref)) {
        Uses.push_back({Ref, Var, follow(*Ref, Start::Object, *this)});
        UsesOf[Var].push_back(&Uses.back());
      }
  SymbolCalls = findSymbolCalls(Found, *this);
  for (const SymbolCall &SC : SymbolCalls)
    if (SC.Var)
      CallsOf[SC.Var->getCanonicalDecl()].push_back(&SC);
  findShadowBuffers();
  auto NoteUnknownEnds = [&](const Flow &Way) {
    for (const Sink &End : Way.Sinks)
      if (End.isUnknown())
        Index.unfollowed().add(*End.At, Obstacle::AddressLost);
  };
  for (Use &U : Uses) {
    findShadowEnds(U);
    NoteUnknownEnds(U.Ends);
  }
  for (const SymbolCall &SC : SymbolCalls)
    NoteUnknownEnds(SC.Address);
}

void Facts::findShadowBuffers() {
  for (const SymbolCall &SC : SymbolCalls) {
    auto IsOwnShadow = [&](const Node *Buffer) {
      const std::optional<AccessPath> Path =
          Buffer ? pointeePath(*Buffer, *this, Aliases::Follow) : std::nullopt;
      return Path && declaresSameEntity(Path->Var, SC.Var);
    };
    if (SC.Var && (IsOwnShadow(SC.Buffer) ||
                   llvm::any_of(SC.Address.Sinks, [&](const Sink &End) {
                     const std::optional<Call> C = Call::taking(*End.At);
                     return C && IsOwnShadow(otherSide(End)) &&
                            copyKind(*C, *this) != CopyKind::DeviceToDevice;
                   })))
      ShadowBuffers.insert(SC.Var->getCanonicalDecl());
  }
  // A wrapper may make one statement's arguments both the symbol and the buffer
  // of a copy, in one call or by way of a lookup.
  auto KeyOf = [](const Use &U, const Sink &End) {
    const Node *Whole = U.Ref;
    while (Whole->parentAs<Expr>())
      Whole = Whole->Parent;
    return std::tuple(U.Var, Whole, End.At->In);
  };
  llvm::DenseSet<std::tuple<const VarDecl *, const Node *, const Body *>>
      AsSymbol;
  for (const Use &U : Uses)
    for (const Sink &End : U.Ends.Sinks)
      if (End.Kind == Sink::Symbol)
        AsSymbol.insert(KeyOf(U, End));
  for (const Use &U : Uses)
    for (const Sink &End : U.Ends.Sinks)
      if (End.isCopy() && !End.needsDeviceMemory() &&
          AsSymbol.contains(KeyOf(U, End)))
        ShadowBuffers.insert(U.Var);
  for (const VarDecl *Var : Variables)
    if (keepsValueInShadow(*Var, *this))
      ShadowBuffers.insert(Var->getCanonicalDecl());
}

/// Whether every compiler gives the host the right value for \p U without
/// looking at the shadow.
static bool isFolded(const Use &U, const ASTContext &Ctx) {
  if (!isFoldable(*U.Var))
    return false;
  if (isCompileTime(*U.Ref))
    return true;
  const Node &Part = widestPart(*U.Ref);
  const Node *Load = accessTo(Part).Operation;
  if (!Load || !Load->isCast(CK_LValueToRValue))
    return false;
  if (U.Var->getType()->isScalarType())
    return &Part == U.Ref;
  Expr::EvalResult Value;
  return U.Ref->variable()->isConstexpr() &&
         (U.Ref->as<DeclRefExpr>()->isNonOdrUse() ||
          (!Load->expr()->isValueDependent() &&
           Load->expr()->EvaluateAsRValue(Value, Ctx)));
}

/// Whether all that can keep the flow of \p U from \p End are self-checks, such
/// as "if (sum != 42) return 1;". Those do not choose what an address is for.
static bool isPastChecksOnly(const Sink &End, const Use &U, const Facts &F) {
  if (End.Far || End.IsMixed || End.At->isConditional())
    return false;
  return !End.At->In->any([&](const Node &N) {
    if (N.First > End.At->First ||
        !N.is<ReturnStmt, GotoStmt, BreakStmt, ContinueStmt>() ||
        N.contains(*End.At))
      return false;
    const Node &Branch = N.parentAs<CompoundStmt>() ? *N.Parent : N;
    const auto *If = Branch.parentAs<IfStmt>();
    const Node *Test =
        If ? &Branch.Parent->child(If->getCond())->core() : nullptr;
    const auto *Op = Test ? Test->as<BinaryOperator>() : nullptr;
    return !Op || !Op->isComparisonOp() || !returnsFailure(N, F) ||
           llvm::any_of(Test->Children,
                        [](const Node *Side) {
                          const QualType Type = Side->core().type();
                          return Type->isPointerType() ||
                                 Type->isBooleanType() ||
                                 (Type->isEnumeralType() && !isStatus(Type));
                        }) ||
           llvm::any_of(U.Ends.Sinks, [&](const Sink &Other) {
             return Branch.contains(*Other.At) && !Other.needsStorage();
           });
  });
}

void Facts::findShadowEnds(Use &U) const {
  if (isFolded(U, context()))
    return;
  // A shadow's address is good for nothing else, so with no such end a doubt
  // about the path would excuse nothing.
  const bool MayBeSymbol = llvm::any_of(U.Ends.Sinks, [](const Sink &End) {
    return End.Kind == Sink::Symbol ||
           (End.isUnknown() && End.Kind != Sink::Untracked);
  });
  for (const Sink &End : U.Ends.Sinks)
    if (End.needsStorage() &&
        !(End.Doubtful && MayBeSymbol && !isPastChecksOnly(End, U, *this)) &&
        (End.needsDeviceMemory() || !isShadowUsedAsBuffer(*U.Var)))
      U.OnShadow.push_back(End);
}

ArrayRef<const Use *> Facts::usesOf(const VarDecl &Var) const {
  const auto It = UsesOf.find(Var.getCanonicalDecl());
  return It == UsesOf.end() ? ArrayRef<const Use *>() : ArrayRef(It->second);
}

ArrayRef<const SymbolCall *> Facts::callsOf(const VarDecl &Var) const {
  const auto It = CallsOf.find(Var.getCanonicalDecl());
  return It == CallsOf.end() ? ArrayRef<const SymbolCall *>()
                             : ArrayRef(It->second);
}

ArrayRef<Definition> Facts::definitionsAt(const Node &Reference,
                                          const Route &Part) const {
  const VarDecl *Var = Reference.variable();
  const Node *Declaration = Var ? Index.declaration(Var) : nullptr;
  if (!Declaration || Declaration->In != Reference.In ||
      !Var->hasLocalStorage() || Var->getType()->isReferenceType())
    return {};
  const Reaching &Found = Defined.of({Var, Part}, Runs.general(*Reference.In));
  const ArrayRef<Definition> All = Found.at(Reference);
  return Found.Foreign.empty() &&
                 llvm::all_of(All,
                              [](const Definition &D) { return D.isSure(); })
             ? All
             : ArrayRef<Definition>();
}

} // namespace cusym
