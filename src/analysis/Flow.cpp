#include "analysis/Attributes.h"
#include "analysis/LibraryModel.h"
#include "analysis/Tracer.h"
#include "cusym/AccessPath.h"
#include "clang/AST/ASTContext.h"

using namespace clang;

namespace cusym {

Flow follow(const Node &From, Start How, const CodeIndex &Index,
            const ProjectFunctions &Project) {
  return Tracer(Index, Project).run(From, How);
}

Flow Tracer::run(const Node &From, Start How) {
  Result.Extent = Result.LastStep = &From;
  const Route *Pointer = prepend(Route::Deref, nullptr);
  if (How == Start::ResultSlot)
    store({From.Parent, prepend(Route::Deref, Pointer), nullptr, Sure}, From);
  else
    reach({&From, How == Start::Pointer ? Pointer : nullptr, nullptr, Sure});
  for (; !Work.empty(); Work.pop_front())
    step(Work.front());
  for (Fate &F : Result.Fates)
    F.Doubtful |= ResolvedInPlace;
  return std::move(Result);
}

const Route *Tracer::prepend(Route::Kind Kind, const Route *Rest, int64_t At,
                             const FieldDecl *Field) {
  // Every element of the traced object is as good as any other.
  return &*Routes.insert({Kind, Field, Rest ? At : Route::AnyIndex, Rest})
               .first;
}

void Tracer::reach(State S) {
  // A recursive structure would make routes grow without end.
  constexpr unsigned LongestRoute = 8;
  unsigned Length = 0;
  for (const Route *R = S.R; R; R = R->Rest)
    ++Length;
  if (Length > LongestRoute)
    return end(S, Fate::Unknown);
  if (!S.At->In->OnHost || !Seen.insert({S.At, S.R, S.In, S.Level}).second)
    return;
  Work.push_back(S);
  if (S.In)
    return;
  if (S.At->In != Result.Extent->In) {
    Result.Escapes = true;
    return;
  }
  while (!Result.Extent->contains(*S.At) && Result.Extent->Parent)
    Result.Extent = Result.Extent->Parent;
  Result.Escapes |= !Result.Extent->contains(*S.At);
  if (S.At->Last >= Result.LastStep->Last)
    Result.LastStep = S.At;
}

/// Whether a test can keep control from \p N, by a branch or an early exit.
static bool isGuarded(const Node &N) {
  return N.isConditional() || N.In->any([&](const Node &Other) {
    return Other.Last < N.First && Other.is<ReturnStmt, ContinueStmt>();
  });
}

void Tracer::end(State S, Fate::Kind Kind, Fate::Placement Expected) {
  Fate F{Kind, S.At, Expected};
  F.Doubtful = S.Level == Mixed || (S.Level == Joined && isGuarded(*S.At));
  Result.Escapes |= F.isUnknown();
  Result.Fates.push_back(F);
}

/// Whether \p N is a lambda that only the device runs.
static bool isForDevice(const Node &N, const CodeIndex &Index) {
  const auto *Lambda = N.as<LambdaExpr>();
  const Body *B = Lambda ? Index.bodyOf(Lambda->getCallOperator()) : nullptr;
  return Lambda &&
         (B ? B->Declared == Side::Device || (B->OnDevice && !B->OnHost)
            : hasWritten<CUDADeviceAttr>(*Lambda->getCallOperator()) &&
                  !hasWritten<CUDAHostAttr>(*Lambda->getCallOperator()));
}

/// Whether a placement new stores something where \p Pointer points.
static bool isConstructedIn(const Node &Pointer) {
  const auto *New = Pointer.parentAs<CXXNewExpr>();
  return New && New->getNumPlacementArgs() == 1 &&
         New->getPlacementArg(0) == Pointer.S && New->getOperatorNew() &&
         New->getOperatorNew()->isReservedGlobalPlacementOperator() &&
         New->getInitializationStyle() != CXXNewInitializationStyle::None;
}

void Tracer::step(State S) {
  if (isPlainPointer(S.R) && S.At->Parent && isForDevice(*S.At->Parent, Index))
    return end(S, Fate::Device);
  if (S.At->Initialises)
    return initialise(S);
  const Node *P = S.At->Parent;
  if (!P) {
    // A base or delegating initialiser builds the constructor's own object.
    if (S.R && isa<CXXConstructorDecl>(S.At->In->Owner))
      leave(S, nullptr);
    return;
  }
  if (P->isWrapper() || P->is<CXXStdInitializerListExpr>())
    return reach(S.at(*P));
  if (const auto *Cast = P->as<CastExpr>())
    return stepCast(S, *Cast);
  if (const auto *Op = P->as<UnaryOperator>())
    return stepUnary(S, *Op);
  if (const auto *Op = P->as<BinaryOperator>())
    return stepBinary(S, *Op);
  if (const std::optional<Call> C = Call::taking(*S.At))
    return stepCall(S, *C);
  if (const auto *Member = P->as<MemberExpr>())
    return stepMember(S, *Member);
  if (const auto *List = P->as<InitListExpr>())
    return stepInitList(S, *List);
  if (const auto *Subscript = P->as<ArraySubscriptExpr>())
    return stepElement(S, *P, P->child(Subscript->getIdx()));
  if (P->is<ConditionalOperator>() && S.At->isBranch())
    return reach(S.at(*P).atLeast(Joined));
  if (P->is<ArrayInitLoopExpr>())
    return S.R ? reach(S.at(*P)) : end(S, Fate::Read);
  if (P->is<ReturnStmt>())
    return leave(S, nullptr);
  if (const auto *New = P->as<CXXNewExpr>();
      New && S.R && New->getInitializer() == S.At->S && !New->isArray()) {
    Result.Escapes = true;
    return reach(S.at(*P).with(prepend(Route::Deref, S.R)));
  }
  if (P->is<AtomicExpr>() && isPlainPointer(S.R) && S.At == P->Children[0]) {
    end(S, Fate::Update);
  } else if (isPlainPointer(S.R) && isConstructedIn(*S.At)) {
    end(S, Fate::Write);
    end(S, Fate::Unknown);
  } else if (P->is<CXXDeleteExpr>()) {
    if (isPlainPointer(S.R))
      end(S, Fate::Freed);
  } else if (P->is<LambdaExpr>()) {
    // The lambda's body names the captured variable itself.
    Result.Escapes = true;
  } else if (!S.At->isDiscarded()) {
    end(S, Fate::Unknown);
  }
}

void Tracer::stepCast(State S, const CastExpr &Cast) {
  const Node &P = *S.At->Parent;
  switch (Cast.getCastKind()) {
  case CK_LValueToRValue:
  case CK_LValueToRValueBitCast:
    if (S.R)
      return reach(S.at(P));
    if (!P.isDiscarded())
      end(S, Fate::Read);
    return;
  case CK_ArrayToPointerDecay:
    if (!S.R)
      return reach(S.at(P).with(prepend(Route::Deref, nullptr)));
    if (startsWith(S.R, Route::Element))
      reach(S.at(P).with(prepend(Route::Deref, S.R->Rest, S.R->Index)));
    return;
  case CK_PointerToIntegral:
    return isPlainPointer(S.R) ? stepInteger(S.at(P)) : end(S, Fate::Compared);
  case CK_PointerToBoolean:
  case CK_ToVoid:
    return;
  default:
    return reach(S.at(P));
  }
}

/// Follows an address that is held as an integer, but only through casts and
/// unchanged locals: arithmetic may turn it into an offset or another address.
void Tracer::stepInteger(State S) {
  const ASTContext &Ctx = Index.context();
  for (SmallVector<const Node *, 2> Open{S.At}; !Open.empty();) {
    const Node &N = *Open.pop_back_val();
    const auto *Local = dyn_cast_or_null<VarDecl>(N.Initialises);
    const std::optional<Call> C = Call::taking(N);
    const Node *P = N.Parent;
    const bool IsWhole = N.type()->isIntegerType() &&
                         sizeOf(N.type(), Ctx) == sizeOf(Ctx.VoidPtrTy, Ctx);
    if (IsWhole && Local && Local->hasLocalStorage() &&
        Index.isUnchanged(*Local))
      llvm::copy_if(Index.references(Local), std::back_inserter(Open),
                    [&](const Node *Ref) { return Ref->First > N.Last; });
    else if (IsWhole && P && P->isCast(CK_IntegralToPointer))
      reach(S.at(*P));
    else if (IsWhole && P && (P->isWrapper() || P->is<CastExpr>()))
      Open.push_back(P);
    else if (IsWhole && C && C->name().starts_with("cuMem") &&
             isLibrary(*C->Callee))
      end(S.at(N), Fate::Device);
    else
      end(S.at(N), Fate::Compared);
  }
}

void Tracer::stepElement(State S, const Node &Element, const Node *Subscript) {
  if (!S.R || S.R->Is == Route::Member)
    return;
  if (S.R->Rest && S.R->Index != Route::AnyIndex) {
    const std::optional<int64_t> At =
        Subscript ? constantValue(*Subscript, Index) : std::nullopt;
    if (At && *At != S.R->Index)
      return;
    S = S.atLeast(At ? Sure : Joined);
  } else if (S.R->Rest && Subscript) {
    S = S.atLeast(Mixed);
  }
  reach(S.at(Element).with(S.R->Rest));
}

void Tracer::stepUnary(State S, const UnaryOperator &Op) {
  const Node &P = *S.At->Parent;
  if (Op.getOpcode() == UO_AddrOf)
    return reach(S.at(P).with(prepend(Route::Deref, S.R)));
  if (Op.getOpcode() == UO_Deref)
    return stepElement(S, P, nullptr);
  if (Op.isIncrementDecrementOp() && !S.R)
    return end(S, Fate::Update);
  reach(S.at(P));
}

void Tracer::stepBinary(State S, const BinaryOperator &Op) {
  const Node &P = *S.At->Parent;
  const bool IsLeft = S.At == P.Children[0];
  if (Op.isAssignmentOp() && IsLeft) {
    if (!S.R)
      end(S, Op.isCompoundAssignmentOp() ? Fate::Update : Fate::Write);
    else if (Op.isCompoundAssignmentOp())
      reach(S.at(P));
    else if (const VarDecl *Holder = S.At->core().variable())
      ResolvedInPlace |= Holder->getType()->isReferenceType();
    else
      ResolvedInPlace |= S.At->core().is<UnaryOperator, CallExpr>();
  } else if (Op.getOpcode() == BO_Assign) {
    store(S.at(P), *P.Children[0]);
    reach(S.at(P));
  } else if (Op.isCommaOp()) {
    if (!IsLeft)
      reach(S.at(P));
  } else if (Op.isPtrMemOp()) {
    if (!S.R || isPlainPointer(S.R))
      reach(S.at(P).with(nullptr));
    else
      end(S, Fate::Unknown);
  } else if (Op.getType()->isPointerType() && startsWith(S.R, Route::Deref)) {
    reach(S.at(P)
              .with(prepend(Route::Deref, S.R->Rest))
              .atLeast(S.R->Rest ? Mixed : Sure));
  } else if (isPlainPointer(S.R) &&
             !P.Children[IsLeft ? P.Children.size() - 1 : 0]
                  ->expr()
                  ->IgnoreParenCasts()
                  ->isNullPointerConstant(Index.context(),
                                          Expr::NPC_ValueDependentIsNotNull)) {
    end(S, Fate::Compared);
  }
}

void Tracer::stepMember(State S, const MemberExpr &Member) {
  const auto *Field = dyn_cast<FieldDecl>(Member.getMemberDecl());
  if (!Field)
    return;
  if (Member.isArrow()) {
    if (!startsWith(S.R, Route::Deref))
      return;
    S = S.with(S.R->Rest);
  }
  if (!S.R && Field->getType()->isReferenceType())
    end(S, Fate::Read);
  else if (!S.R)
    reach(S.at(*S.At->Parent));
  else if (S.R->Field == Field)
    reach(S.at(*S.At->Parent)
              .with(S.R->Rest)
              .atLeast(isReassigned(*Field) ? Mixed : Sure));
}

void Tracer::stepInitList(State S, const InitListExpr &List) {
  const Node &P = *S.At->Parent;
  int64_t Position =
      llvm::partition_point(
          P.Children, [&](const Node *N) { return N->First < S.At->First; }) -
      P.Children.begin();
  if (List.getType()->isArrayType() && !List.isTransparent())
    return reach(S.at(P).with(prepend(Route::Element, S.R, Position)));
  const CXXRecordDecl *Record = List.getType()->getAsCXXRecordDecl();
  if (!Record || List.isTransparent() || Position < Record->getNumBases() ||
      standardClass(List.getType()) == "array")
    return reach(S.at(P));
  Position -= Record->getNumBases();
  for (const FieldDecl *Field : Record->fields())
    if (Record->isUnion() ? Field == List.getInitializedFieldInUnion()
                          : !Field->isUnnamedBitField() && Position-- == 0)
      return reach(
          S.at(P).with(prepend(Route::Member, S.R, Route::AnyIndex, Field)));
}

} // namespace cusym
