// x, x = v, x += v and x++ become copies of the part accessed.
#include "cusym/ast/Spelling.h"
#include "rewrite/Guard.h"
#include "rewrite/Place.h"
#include "rewrite/Rewrite.h"
#include "clang/AST/ASTContext.h"
#include "clang/AST/StmtCXX.h"

using namespace clang;

namespace cusym {

bool isCopyable(const Node &Object) {
  const Access A = accessTo(Object);
  if (!A.stores())
    return A.Kind == Access::Load;
  // The result would be the host copy, so it must not be used as an object.
  return !A.IsSelected &&
         (!A.Operation->expr()->isGLValue() || A.Operation->isDiscarded() ||
          accessTo(*A.Operation).Kind == Access::Load);
}

bool isFollowedOnHost(const Node &Load, const Survey &S) {
  return Load.type()->isPointerType() &&
         llvm::any_of(follow(Load, Start::Pointer, S.Known).Sinks,
                      std::mem_fn(&Sink::isHostAccess));
}

/// Whether the type of \p N matters although its value is not used.
static bool isArmOfConditional(const Node &N) {
  for (const Node *Up = N.Parent; Up && Up->is<Expr>(); Up = Up->Parent)
    if (Up->is<AbstractConditionalOperator>())
      return true;
  return false;
}

namespace {

struct Transfer : Access {
  const Node *Object;
  Placement Where = {};
  /// Whether the right side, or the place, must be evaluated beforehand.
  bool ValueFirst = false, PinPlace = false;
  bool NeedsResult = true;

  void read(Editor &E) const {
    Lines Out;
    const Place P = locate(E, Out);
    // Reads that go before one statement all see the same value.
    std::string Unshared;
    std::string &Copy =
        Where.Anchor && P.Pointer.empty()
            ? E.Fetched[{Where.Anchor, P.download("", P.Sample)}]
            : Unshared;
    if (Copy.empty()) {
      Copy = E.fresh("h_" + P.Name, *Object, Where);
      load(P, Copy, E, Out);
    }
    E.deliver(*Object, Where, Out, Copy, P.Suffix);
  }

  void write(Editor &E) const {
    Lines Out;
    const auto *Unary = Operation->as<UnaryOperator>();
    const auto *Compound = Operation->as<CompoundAssignOperator>();
    std::string Right = Value ? E.text(*Value) : "";
    if (Value && ValueFirst &&
        (Compound || Object->expr()->refersToBitField())) {
      const std::string Name = E.fresh("operand", *Operation, Where);
      Out.push_back("const auto " + Name + " = " + Right + ";");
      Right = Name;
    }
    Lines Locate;
    const Place P = locate(E, Locate);
    const std::string Copy = E.fresh("h_" + P.Name, *Operation, Where);
    std::string Result = Copy, Suffix = P.Suffix;
    if (Value && !Compound && P.Suffix.empty()) {
      const std::string Type = hostType(P, *Operation, E);
      if (sizeOf(P.Type, E.survey().Ctx) > StackLimit)
        E.refuse("the object is too large for a copy on the stack; pass the "
                 "right side to cudaMemcpyToSymbol");
      const std::string Declare =
          (P.Type->isPointerType() ? declaration(Type, "const " + Copy)
                                   : "const " + declaration(Type, Copy)) +
          " = " + Right + ";";
      // The type of what a pointer leads to may only be known from the pointer.
      Out.insert(Out.end(), Locate.begin(), Locate.end());
      Out.insert(P.Pointer.empty() || !PinPlace ? Out.begin() : Out.end(),
                 Declare);
      if (!P.Pointer.empty() && PinPlace && ValueFirst)
        E.refuse("both sides of the assignment have effects; split it in two");
    } else {
      llvm::append_range(Out, Locate);
      load(P, Copy, E, Out);
      const std::string Target = Copy + P.Suffix;
      if (!Unary) {
        Out.push_back(Target + " " +
                      (Compound ? Compound->getOpcodeStr().str() : "=") + " " +
                      Right + ";");
      } else if (const std::string Op = Unary->isIncrementOp() ? "++" : "--";
                 Unary->isPrefix() || !NeedsResult) {
        Out.push_back(Op + Target + ";");
      } else {
        // The old struct is kept whole so that a bit-field promotes as before.
        Result = E.fresh("old_" + P.Name, *Operation, Where);
        Out.push_back("const auto " + Result + " = " + Copy + ";");
        Out.push_back(Op + Target + ";");
      }
    }
    Out.push_back(E.checked(P.upload("&" + Copy, "sizeof(" + Copy + ")"),
                            *Operation, Where));
    E.deliver(*Operation, Where, Out, NeedsResult ? Result : "", Suffix);
  }

private:
  Place locate(Editor &E, Lines &Out) const {
    Place P = placeOf(*Object, E);
    if (PinPlace)
      pin(P, *Operation, Where, E, Out);
    return P;
  }

  void load(const Place &P, const std::string &Copy, Editor &E,
            Lines &Out) const {
    Out.push_back(declareCopy(P, Copy, *Operation, E));
    Out.push_back(E.checked(P.download("&" + Copy, "sizeof(" + Copy + ")"),
                            *Operation, Where));
  }
};

} // namespace

/// Whether \p N holds an access that becomes a copy of its own.
static bool namesDeviceVariable(const Effects &E, const Survey &S) {
  return llvm::any_of(E.Reads, [&](const VarDecl *Var) {
    return !S.Known.usesOf(*Var).empty() && !isFoldable(*Var);
  });
}

static bool isFunctionAddress(const Node &N) {
  if (!N.is<DeclRefExpr>() || !N.type()->isFunctionType())
    return false;
  const Node *Up = N.Parent;
  while (
      Up &&
      Up->is<ParenExpr, CastExpr, UnaryOperator, AbstractConditionalOperator>())
    Up = Up->Parent;
  return !Up || !Up->is<CallExpr>();
}

/// Rewrites the accesses that host code makes through the pointer \p Load, or
/// refuses if there are any that cannot be.
static std::optional<Proposal> rewritePointee(const Node &Load,
                                              const Survey &S) {
  constexpr llvm::StringLiteral Dereferenced =
      "host code also uses the memory or function that this pointer leads to, "
      "which is on the device; copy the data with cudaMemcpy";
  if (Load.type()->isFunctionPointerType()) {
    const Node &Callee = Load.outer();
    return Callee.parentAs<CallExpr>() && &Callee == Callee.Parent->Children[0]
               ? std::optional(Proposal::refuse(Dereferenced))
               : std::nullopt;
  }
  if (!isFollowedOnHost(Load, S))
    return std::nullopt;
  const Node &Part = widestPart(Load);
  std::optional<Proposal> Direct =
      &Part == &Load ? std::nullopt : rewriteAccess(Part, S);
  return Direct ? Direct : Proposal::refuse(Dereferenced);
}

std::optional<Proposal> rewriteAccess(const Node &Object, const Survey &S) {
  if (!isCopyable(Object))
    return std::nullopt;
  Transfer A{accessTo(Object), &Object};
  const bool Reads = !A.stores();
  // Writing a macro's use out would part it from the macro's other uses.
  const SourceManager &SM = S.Src.manager();
  const SourceLocation Operator = A.Operation->expr()->getExprLoc();
  if (!Reads && SM.getFileLoc(Operator) != SM.getSpellingLoc(Operator))
    return Proposal::refuse(InMacroBody);
  const Effects Locate = locating(Object, S);
  const std::optional<AccessPath> Path =
      objectPath(Object, S.Known, Aliases::Stop);
  const Node &Replaced = Reads ? Object : *A.Operation;
  if (A.Value && A.Value->any(isFunctionAddress))
    return Proposal::refuse(
        "the host's address of a function is of no use on the device; "
        "set the pointer in a kernel, or copy it from a __device__ pointer "
        "that is initialised with the function");
  if (A.Value && A.Value->any([&](const Node &N) {
        const auto *Bound = N.as<CXXBindTemporaryExpr>();
        return Bound && !isLibrary(*Bound->getTemporary()->getDestructor()) &&
               S.Code.reachesDevice(N);
      }))
    return Proposal::refuse(
        "a temporary's destructor may use the device, and would run before the "
        "upload; give the temporary a name");
  const Effects Right = A.Value ? S.Code.of(*A.Value) : Effects();
  A.ValueFirst = Right.changesAnything() || !Right.commutesWith(Locate);
  // An error macro may expand its argument twice, and an update copies twice.
  A.PinPlace = Path ? Locate.changesAnything() || namesDeviceVariable(Locate, S)
                    : Object.In->isInstantiation() ||
                          Object.expr()->HasSideEffects(S.Ctx) ||
                          !Object.type()->isBuiltinType();
  A.NeedsResult =
      Reads || !Replaced.isDiscarded() || isArmOfConditional(Replaced);
  A.Where = S.place(Replaced, S.Code.of(Replaced));
  const auto *For = Replaced.outer().parentAs<ForStmt>();
  if (!A.NeedsResult && !A.Where.IsWhole &&
      !(For && &Replaced.outer() == &Replaced))
    A.Where = {};

  Proposal Result;
  Result.Text = Reads ? "copy the value from the device"
                      : "copy the new value to the device";
  Result.Rewrites.push_back(
      {Rewrite::Access, &Replaced,
       [A, Reads](Editor &E) { Reads ? A.read(E) : A.write(E); },
       (A.Where.inPlace() ? 4U : 0U) + A.ValueFirst + A.PinPlace});
  if (Reads && A.Operation->type()->isPointerType())
    if (std::optional<Proposal> Pointee = rewritePointee(*A.Operation, S)) {
      if (Pointee->Rewrites.empty())
        return Pointee;
      llvm::append_range(Result.Rewrites, Pointee->Rewrites);
    }
  return Result;
}

std::optional<Proposal> rewriteAlias(const Use &U, const Survey &S) {
  const Node &Object = widestPart(*U.Ref);
  const Node &Init = Object.outer();
  const auto *Alias = dyn_cast_or_null<VarDecl>(Init.Initialises);
  const auto *Declarations = Init.parentAs<DeclStmt>();
  const std::optional<AccessPath> Path =
      objectPath(Object, S.Known, Aliases::Stop);
  if (!Alias || !Alias->getType()->isReferenceType() ||
      !Alias->getIdentifier() || !Alias->hasLocalStorage() || !Declarations ||
      !Declarations->isSingleDecl() || !Init.Parent->parentAs<CompoundStmt>() ||
      !Path || Init.In->Declared != Side::Host ||
      !isAnchor(*Init.Parent, S.Src))
    return std::nullopt;

  // Uses in sizeof and in dead branches have no nodes, but need the name too.
  const ArrayRef<const Node *> References = S.Index.references(Alias);
  const SourceLocation End =
      S.Src.expansion(Init.Parent->Parent->S->getEndLoc()).End;
  size_t Written = 0;
  lexFrom(S.Src.preprocessor(), Alias->getLocation(), [&](const Token &Tok) {
    Written += Tok.is(tok::raw_identifier) &&
               Tok.getRawIdentifier() == Alias->getName();
    return Tok.getLocation() < End;
  });
  if (Written != References.size() + 1)
    return std::nullopt;

  Proposal Result{{},
                  "replace the reference with copies to and from the device"};
  for (const Node *Ref : References) {
    const std::optional<Proposal> Each =
        Ref->In == Init.In ? rewriteAccess(widestPart(*Ref), S) : std::nullopt;
    if (!Each || Each->Rewrites.empty())
      return std::nullopt;
    llvm::append_range(Result.Rewrites, Each->Rewrites);
  }
  const Node &Statement = *Init.Parent;
  auto Remove = [&Statement, &S, Alias, Path = *Path](Editor &E) {
    if (E.names().isLocal(Path.Var->getName(), Statement))
      E.refuse("a local variable has the same name; rename it");
    Place P = placeOf(Path, E);
    Lines Out;
    // A subscript may have another value by the time of an access.
    if (llvm::any_of(Path.Steps, [](const PathStep &Step) {
          return Step.Index && literalIndex(*Step.Index) == Selector::AnyIndex;
        }))
      pin(P, Statement, {&Statement, true}, E, Out);
    E.Aliases[Alias] = {P.Symbol, P.Sample, P.Offset, Path.Var};
    Span Where = S.Src.statement(Statement).value_or(Span());
    if (const StringRef Rest = S.Src.after(Where.End); Out.empty())
      Where.End = Where.End.getLocWithOffset(
          static_cast<int>(Rest.size() - Rest.ltrim().size()));
    E.replace(Where, Out.empty() ? "" : Out.front());
  };
  Result.Rewrites.push_back({Rewrite::Alias, &Statement, Remove});
  return Result;
}

} // namespace cusym
