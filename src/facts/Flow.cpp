// Follows a value through the expressions around it.
#include "cusym/ast/Attributes.h"
#include "facts/Tracer.h"
#include "clang/AST/ASTContext.h"

using namespace clang;

namespace cusym {

Flow follow(const Node &From, Start How, const Facts &F) {
  return Tracer(F).run(From, How);
}

const RuntimeFunction *Sink::api() const {
  const std::optional<Call> C = Far ? std::nullopt : Call::taking(*At);
  return Far ? runtimeFunction(Far->Api) : C ? C->api() : nullptr;
}

bool Sink::uploads() const {
  return Kind == CopyDestination || (api() && api()->Does == Operation::Fill);
}

Sink::KindTy sinkOf(Role Plays) {
  switch (Plays) {
  case Role::Source:
    return Sink::CopySource;
  case Role::Destination:
    return Sink::CopyDestination;
  case Role::Result:
    return Sink::LibraryWrite;
  case Role::DeviceMemory:
    return Sink::Device;
  case Role::AnyMemory:
    return Sink::AnyMemory;
  case Role::Address:
    return Sink::Compared;
  case Role::Freed:
    return Sink::Freed;
  default:
    return Sink::Unknown;
  }
}

Sink::KindTy unknownUse(QualType Type) {
  return Type->isVoidPointerType() && Type->getPointeeType().isConstQualified()
             ? Sink::UnknownHandle
             : Sink::Unknown;
}

Tracer::State Tracer::State::with(Route New) const {
  // Every element of the traced object is as good as any other.
  if (!New.empty())
    New.back().Index = Selector::AnyIndex;
  return {At, std::move(New), Run, In, Joined, Mixed};
}

Tracer::State Tracer::State::joined(const Node &Where) const {
  const unsigned Position = Run->flow().position(Where);
  return {At, R, Run, In, std::min(Joined.value_or(Position), Position), Mixed};
}

bool Tracer::State::isDoubtful(const Node &N) const {
  // A function gets other values from other callers, and may test for them.
  return Mixed ||
         ((In || Joined) && Run->isAvoidable(N, In ? 0 : Joined.value_or(0)));
}

void Tracer::begin(const Node &From) {
  if (!Origin)
    Origin = Result.Extent = Result.LastStep = &From;
}

Flow Tracer::run(const Node &From, Start How) {
  begin(From);
  const Route Pointer{{Selector::Deref}};
  SmallVector<const Invocation *, 2> Runs(F.execution().onHost(*From.In));
  if (!Runs.empty() && llvm::none_of(Runs, [&](const Invocation *Run) {
        return Run->reaches(From);
      }))
    Runs = {&F.execution().general(*From.In)};
  for (const Invocation *Run : Runs)
    if (How != Start::ResultSlot)
      reach({&From, How == Start::Pointer ? Pointer : Route(), Run});
    else if (Run->reaches(From))
      store({From.Parent, Pointer, Run}, From);
  finish();
  return std::move(Result);
}

void Tracer::finish() {
  for (; !Work.empty(); Work.pop_front())
    step(*Work.front());
  // Code that looks at the address may keep it from what follows a test.
  if (Result.has(Sink::Compared))
    for (Sink &End : Result.Sinks)
      End.Doubtful |= F.isAvoidable(*End.At);
}

/// Makes the flow's extent hold \p N, which is in the body of its start.
void Tracer::extend(const Node &N) {
  while (!Result.Extent->contains(N) && Result.Extent->Parent)
    Result.Extent = Result.Extent->Parent;
  Result.Escapes |= !Result.Extent->contains(N);
  Result.LastPosition = std::max(
      Result.LastPosition, F.execution().general(*N.In).flow().position(N));
}

void Tracer::reach(const State &S) {
  // A recursive structure would make routes grow without end.
  constexpr unsigned LongestRoute = 8;
  if (S.R.size() > LongestRoute)
    return end(S, Sink::Unknown);
  if (!S.Run->reaches(*S.At))
    return;
  const auto [Entry, IsNew] = Seen.insert(S);
  if (IsNew)
    Work.push_back(&*Entry);
  if (!IsNew || S.In)
    return;
  if (S.At->In != Origin->In) {
    Result.Escapes = true;
    return;
  }
  extend(*S.At);
  if (S.At->Last >= Result.LastStep->Last)
    Result.LastStep = S.At;
}

void Tracer::end(const State &S, Sink::KindTy Kind, Sink::Placement Expected,
                 const ExternalSink *Far) {
  const Sink New{Kind, S.At, Expected, S.isDoubtful(*S.At), Far, S.Mixed};
  Result.Escapes |= New.isUnknown();
  const auto [Entry, IsNew] = SinkAt.try_emplace(
      {S.At, Kind * 4 + static_cast<int>(Expected)}, Result.Sinks.size());
  if (IsNew)
    Result.Sinks.push_back(New);
  // One path that is seen is enough.
  if (Sink &Old = Result.Sinks[Entry->second]; Old.Doubtful && !New.Doubtful)
    Old = New;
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

void Tracer::step(const State &S) {
  const Node *P = S.At->Parent;
  if (S.R.isPointer() && P && isForDevice(*P, Index))
    return end(S, Sink::Device);
  if (S.At->Initialises)
    return initialise(S);
  if (!P) {
    // A base or delegating initialiser builds the constructor's own object.
    if (!S.R.empty() && isa<CXXConstructorDecl>(S.At->In->Owner))
      leave(S, nullptr);
    return;
  }
  if (P->isWrapper() || P->is<CXXStdInitializerListExpr>())
    return reach(S.at(*P));
  if (const Access A = S.R.empty() ? accessAt(*S.At) : Access(); A.Operation) {
    const CXXRecordDecl *Class = S.At->type()->getAsCXXRecordDecl();
    if ((Class && Class->isEmpty()) || (P->is<CastExpr>() && P->isDiscarded()))
      return;
    if (!S.In && Class && P->In == Origin->In)
      extend(*P);
    return end(S, A.Kind == Access::Load    ? Sink::Read
                  : A.Kind == Access::Store ? Sink::Write
                                            : Sink::Update);
  }
  if (const auto *Cast = P->as<CastExpr>())
    return stepCast(S, *Cast);
  if (P->operandOf(UO_AddrOf))
    return reach(S.at(*P).behind({Selector::Deref, 0}));
  if (P->operandOf(UO_Deref))
    return stepElement(S, *P, 0);
  if (P->is<UnaryOperator>())
    return reach(S.at(*P));
  if (const auto *Op = P->as<BinaryOperator>())
    return stepBinary(S, *Op);
  if (const std::optional<Call> C = Call::taking(*S.At))
    return stepCall(S, *C);
  if (const auto *Member = P->as<MemberExpr>())
    return stepMember(S, *Member);
  if (P->is<InitListExpr>())
    return reach(S.at(*P).with(partInitialisedBy(*S.At) + S.R));
  if (const auto *Subscript = P->as<ArraySubscriptExpr>())
    return stepElement(
        S, *P,
        S.R.size() > 1 ? S.Run->valueOf(*P->child(Subscript->getIdx())).exact()
                       : 0);
  if (P->is<ConditionalOperator>() && S.At->isBranch()) {
    const Node &Other = *P->Children[S.At == P->Children[1] ? 2 : 1];
    return reach(S.Run->reaches(Other) && !Other.isNull() ? S.at(*P).joined(*P)
                                                          : S.at(*P));
  }
  if (P->is<ArrayInitLoopExpr>())
    return S.R.empty() ? end(S, Sink::Read) : reach(S.at(*P));
  if (P->is<ReturnStmt>())
    return leave(S, nullptr);
  if (const auto *New = P->as<CXXNewExpr>(); New && !S.R.empty() &&
                                             New->getInitializer() == S.At->S &&
                                             !New->isArray()) {
    Result.Escapes = true;
    return reach(S.at(*P).behind({Selector::Deref, 0}));
  }
  if (P->is<AtomicExpr>() && S.R.isPointer() && S.At == P->Children[0]) {
    end(S, Sink::Update);
  } else if (S.R.isPointer() && isConstructedIn(*S.At)) {
    end(S, Sink::Write);
    end(S, Sink::Unknown);
  } else if (P->is<CXXDeleteExpr>()) {
    if (S.R.isPointer())
      end(S, Sink::Freed);
  } else if (P->is<LambdaExpr>()) {
    // The lambda's body names the captured variable itself.
    Result.Escapes = true;
  } else if (!S.At->isDiscarded()) {
    end(S, Sink::Unknown);
  }
}

void Tracer::stepCast(const State &S, const CastExpr &Cast) {
  const State Next = S.at(*S.At->Parent);
  switch (Cast.getCastKind()) {
  case CK_ArrayToPointerDecay:
    if (S.R.empty())
      reach(Next.behind({Selector::Deref}));
    else if (S.R.startsWith(Selector::Element))
      reach(Next.with(S.R.rest()).behind({Selector::Deref, S.R[0].Index}));
    return;
  case CK_PointerToIntegral:
    return S.R.isPointer() ? stepInteger(Next) : end(S, Sink::Compared);
  case CK_PointerToBoolean:
  case CK_ToVoid:
    return;
  default:
    return reach(Next);
  }
}

/// Whether the parent of the address \p N only moves it a little, as in
/// "(N + used + 15) & ~15". Adding the distance to another address does not.
static bool staysNear(const Node &N, const Facts &F) {
  const auto *Op = N.parentAs<BinaryOperator>();
  if (!Op || !N.Parent->type()->isIntegerType())
    return false;
  const bool IsLeft = &N == N.Parent->Children[0];
  const Node &Other = *N.Parent->Children[IsLeft];
  auto HasAddress = [](const Node &Part) {
    return Part.isCast(CK_PointerToIntegral);
  };
  switch (Op->getOpcode()) {
  case BO_Sub:
    return IsLeft && F.constant(Other);
  case BO_And:
    return definingValue(Other, F).operandOf(UO_Not);
  case BO_Add:
    return !Other.any([&](const Node &Part) {
      const VarDecl *Var = Part.variable();
      return HasAddress(Part) ||
             (Part.is<Expr>() && Part.type()->isSignedIntegerType() &&
              sizeOf(Part.type(), F.context()) > 4) ||
             (Var && llvm::any_of(F.stores().to(Var), [&](const Store &S) {
                return S.At->any(HasAddress);
              }));
    });
  default:
    return false;
  }
}

/// Follows an address that is held as an integer, through casts, unchanged
/// locals and alignment. Other arithmetic may make an offset of it.
void Tracer::stepInteger(const State &S) {
  const ASTContext &Ctx = Index.context();
  llvm::SmallPtrSet<const Node *, 8> Met;
  for (SmallVector<const Node *, 2> Open{S.At}; !Open.empty();) {
    const Node &N = *Open.pop_back_val();
    const auto *Local = dyn_cast_or_null<VarDecl>(N.Initialises);
    const std::optional<Call> C = Call::taking(N);
    const Node *P = N.Parent;
    const bool IsWhole = N.type()->isIntegerType() &&
                         sizeOf(N.type(), Ctx) == sizeOf(Ctx.VoidPtrTy, Ctx);
    if (!S.Run->reaches(N) || !Met.insert(&N).second)
      continue;
    if (IsWhole && Local && Local->hasLocalStorage() &&
        F.stores().isUnchanged(*Local))
      llvm::copy_if(Index.references(Local), std::back_inserter(Open),
                    [&](const Node *Ref) {
                      return Ref->In == N.In && !N.contains(*Ref);
                    });
    else if (IsWhole && P &&
             (P->isCast(CK_IntegralToPointer) ||
              (C && C->has(Trait::Reinterprets) && P->type()->isPointerType())))
      reach(S.at(*P));
    else if (IsWhole && P &&
             (P->isWrapper() || P->is<CastExpr>() || staysNear(N, F)))
      Open.push_back(P);
    else if (const Sink::KindTy Kind = sinkOf(C ? C->roleOf(N) : Role::Other);
             IsWhole && Kind != Sink::Unknown)
      end(S.at(N), Kind);
    else
      end(S.at(N), Sink::Compared);
  }
}

/// \p Element is the one at \p Position of what S.At holds or points to.
void Tracer::stepElement(const State &S, const Node &Element,
                         std::optional<int64_t> Position) {
  if (!S.R.startsWith(Selector::Deref) && !S.R.startsWith(Selector::Element))
    return;
  const bool IsKnown = Position && S.R[0].Index != Selector::AnyIndex;
  if (!IsKnown || Position == S.R[0].Index)
    reach(S.at(Element).with(S.R.rest()).mixed(!IsKnown && S.R.size() > 1));
}

void Tracer::stepBinary(const State &S, const BinaryOperator &Op) {
  const Node &P = *S.At->Parent;
  const bool IsLeft = S.At == P.Children[0];
  if (Op.isAssignmentOp() && IsLeft) {
    if (Op.isCompoundAssignmentOp())
      reach(S.at(P));
  } else if (Op.getOpcode() == BO_Assign) {
    store(S.at(P), *P.Children[0]);
    reach(S.at(P));
  } else if (Op.isCommaOp()) {
    if (!IsLeft)
      reach(S.at(P));
  } else if (Op.isPtrMemOp()) {
    if (S.R.empty() || S.R.isPointer())
      reach(S.at(P).with({}));
    else
      end(S, Sink::Unknown);
  } else if (Op.getType()->isPointerType() && S.R.startsWith(Selector::Deref)) {
    reach(S.at(P).with(S.R.rest()).behind({Selector::Deref}));
  } else if (S.R.isPointer() && !P.Children[IsLeft ? 1 : 0]->isNull()) {
    end(S, Sink::Compared);
  }
}

void Tracer::stepMember(State S, const MemberExpr &Member) {
  const auto *Field = dyn_cast<FieldDecl>(Member.getMemberDecl());
  if (!Field)
    return;
  if (Member.isArrow()) {
    if (!S.R.startsWith(Selector::Deref) || S.R[0].Index > 0)
      return;
    S = S.with(S.R.rest()).mixed(S.R.size() > 1 && S.R[0].Index != 0);
  }
  if (S.R.empty() && Field->getType()->isReferenceType())
    end(S, Sink::Read);
  else if (S.R.startsWith(Selector::Held))
    stepHeldMember(S, *Field);
  else if (S.R.empty() || S.R[0].Field == Field)
    reach(S.at(*S.At->Parent).with(S.R.rest()));
}

} // namespace cusym
