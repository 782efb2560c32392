// x, x = v, x += v and x++ become copies of the part accessed.

#include "rewrite/Guard.h"
#include "rewrite/Place.h"
#include "rewrite/Rewrite.h"
#include "clang/AST/ASTContext.h"
#include "clang/AST/Attr.h"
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

constexpr llvm::StringLiteral TooLarge =
    "the object is too large for a copy on the stack; pass the right side to "
    "cudaMemcpyToSymbol";

namespace {

struct Transfer : Access {
  const Node *Object;
  Placement Where = {};
  /// Whether the right side, or the place, must be evaluated beforehand.
  bool ValueFirst = false, PinPlace = false;
  bool NeedsResult = true;

  /// The reference to the variable, if Object is reached through a local alias.
  const Use *Origin = nullptr;
  /// Whether a helper's arguments can be evaluated in any order, and the place
  /// twice.
  bool CanCall = true;
  bool MustCall = false, PrefersCall = false;

  void apply(Editor &E) const {
    if (CanCall && (MustCall || PrefersCall || Where.inPlace()) && call(E))
      return;
    if (MustCall)
      E.refuse("the fix needs a function that cannot be added or called here; "
               "copy the value in a statement of its own");
    stores() ? write(E) : read(E);
  }

private:
  /// Replaces the access, where it is, with calls of helpers.
  bool call(Editor &E) const {
    const Survey &S = E.survey();
    const Place P = placeOf(*Object, E);
    // A bit-field is read with its struct.
    const Node &Whole =
        P.Suffix.empty() ? *Object : *Object->inner().Children[0];
    const std::optional<AccessPath> Path =
        objectPath(Whole, S.Known, Aliases::Stop);
    if (!P.Suffix.empty() && (stores() || !Path))
      return false;
    Helper::Form Takes = Path ? Helper::Part : Helper::Remote;
    if (Path && Path->Steps.empty() &&
        (!Origin ||
         S.Ctx.hasSameUnqualifiedType(Origin->Ref->type(), Whole.type())))
      Takes = Helper::Whole;
    const auto *Unary = Operation->as<UnaryOperator>();
    const auto *Compound = Operation->as<CompoundAssignOperator>();
    const bool NeedsOld = Unary && Unary->isPostfix() && NeedsResult;
    const std::optional<std::string> Name =
        E.helpers().call({NeedsOld   ? Helper::FetchAdd
                          : stores() ? Helper::Write
                                     : Helper::Read,
                          Takes},
                         *Object);
    if (!Name)
      return false;
    // These say what is wrong with the type.
    Kind == Store ? hostType(P, *Object, E)
                  : declareCopy(P, "value", *Object, E);
    if (isTooLarge(P, *Object))
      E.refuse(TooLarge);
    if (Origin && Takes == Helper::Part &&
        E.names().isLocal(Origin->Var->getName(), *Object))
      E.refuse("a local variable has the same name; rename it");
    std::string Target = E.text(Whole);
    if (Path && Takes == Helper::Part)
      Target.insert(0, E.text(Origin ? *Origin->Ref : *Path->Root) + ", ");
    std::string Text = *Name + "(" + Target;
    if (NeedsOld)
      Text += Unary->isIncrementOp() ? ", 1" : ", -1";
    else if (Kind == Store)
      Text += ", " + E.text(*Value);
    else if (Kind == Update)
      Text += ", " +
              E.helpers().call({Helper::Read, Takes}, *Object).value_or("") +
              "(" + Target + ") " +
              (Compound ? Compound->getOpcodeStr().drop_back().str() + " " +
                              E.operand(*Value)
               : Unary->isIncrementOp() ? "+ 1"
                                        : "- 1");
    const Node &Replaced = stores() ? *Operation : *Object;
    E.hostOnly(Replaced, Replaced);
    E.replace(Replaced, Text + ")" + P.Suffix);
    return true;
  }

  void read(Editor &E) const {
    Lines Out;
    const Place P = locate(E, Out);
    const std::string Copy = E.fresh("h_" + P.Name, *Object, Where);
    load(P, Copy, E, Out);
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
      if (isTooLarge(P, *Operation))
        E.refuse(TooLarge);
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

/// Whether a helper's reference parameter can be bound to \p Object.
static bool canBind(const Node &Object) {
  return !Object.type().isRestrictQualified() && !Object.any([](const Node &N) {
    const auto *Member = N.as<MemberExpr>();
    const auto *Field =
        Member ? dyn_cast<FieldDecl>(Member->getMemberDecl()) : nullptr;
    return Field && (Field->hasAttr<PackedAttr>() ||
                     Field->getParent()->hasAttr<PackedAttr>());
  });
}

std::optional<Proposal> rewriteAccess(const Node &Object, const Survey &S,
                                      const Use *Origin) {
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
  // The old value is no object, and only a call gives it as one that is not.
  const auto *Unary = A.Operation->as<UnaryOperator>();
  const bool NeedsOld = Unary && Unary->isPostfix() && A.NeedsResult;
  if (NeedsOld)
    A.Where = {};

  const VarDecl *Var = Origin ? Origin->Var
                       : Path ? Path->Var->getCanonicalDecl()
                              : nullptr;

  Effects Place = Path ? Locate : Effects();
  if (!Path)
    for (const Node *Part : Object.inner().Children)
      Place |= S.Code.of(*Part);
  A.CanCall = canBind(Object) && Right.commutesWith(Place) &&
              (A.Kind != Access::Update || NeedsOld ||
               (!Place.changesAnything() && !Right.Device &&
                !Right.Writes.contains(Var)));
  A.Origin = Origin;
  A.MustCall = Origin || isErrnoReadAfter(Replaced, S);
  // An error check that returns from this function cannot go into another.
  const bool ChecksOnlyHere = S.Checks.statement("", Replaced, false) !=
                              S.Checks.statement("", Replaced, true);
  // A helper works a long offset out by itself.
  const bool IsDeep =
      Path && (Path->Steps.size() > 2 ||
               llvm::any_of(Path->Steps, [](const PathStep &Step) {
                 return Step.Kind == PathStep::Base;
               }));
  A.PrefersCall =
      !ChecksOnlyHere &&
      (A.PinPlace || IsDeep ||
       (Path ? S.hasOtherUses(*Path->Root) : namesDeviceVariable(Locate, S)));

  Proposal Result;
  if (!Reads && Object.expr()->refersToBitField() && Var &&
      !S.Others.isExclusive(*Var))
    Result.Assumes = NoOtherWriter;
  Result.Text = Reads ? "copy the value from the device"
                      : "copy the new value to the device";
  Result.Rewrites.push_back(
      {Rewrite::Access, &Replaced, [A](Editor &E) { A.apply(E); },
       (A.CanCall ? 0U : 8U) + (A.Where.inPlace() ? 4U : 0U) + A.ValueFirst +
           A.PinPlace});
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
  // The variable of a range-for refers to each element in turn.
  if (const auto *Loop =
          Init.Parent ? Init.Parent->parentAs<CXXForRangeStmt>() : nullptr;
      Loop && Alias && Alias->isImplicit() && Object.type()->isArrayType())
    Alias = Loop->getLoopVariable();
  if (!Alias || !Alias->getType()->isReferenceType() ||
      !Alias->getIdentifier() || !Alias->hasLocalStorage() ||
      Alias->isImplicit() ||
      S.Index.initialiser(Alias)->outer().any(
          [](const Node &N) { return N.is<MaterializeTemporaryExpr>(); }) ||
      !objectPath(Object, S.Known, Aliases::Stop))
    return std::nullopt;
  // The reference stays, and tells the helpers which part is meant.
  Proposal Result{{},
                  "copy to and from the device at each use of the reference"};
  for (const Node *Ref : S.Index.references(Alias)) {
    const std::optional<Proposal> Each =
        Ref->In == Init.In ? rewriteAccess(widestPart(*Ref), S, &U)
                           : std::nullopt;
    if (!Each || Each->Rewrites.empty())
      return std::nullopt;
    llvm::append_range(Result.Rewrites, Each->Rewrites);
  }
  return Result.Rewrites.empty() ? std::nullopt : std::optional(Result);
}

} // namespace cusym
