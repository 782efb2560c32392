// Follows a value into and out of calls.
#include "facts/Tracer.h"
#include "clang/AST/ASTContext.h"
#include "clang/AST/Attr.h"

using namespace clang;

namespace cusym {

/// The step of \p R that is a member with a role, or the end. The runtime's own
/// struct has only one use, whoever gets it.
static const Selector *memberWithRole(const Route &R) {
  return llvm::find_if(R, [](const Selector &Step) {
    return Step.Field && roleOf(*Step.Field) != Role::Other;
  });
}

namespace {

/// Finds whether device code may use a pointer for more than to test it, to
/// print it, or to tell it from another such pointer.
class PointerUses {
public:
  explicit PointerUses(const Facts &F) : F(F) {}

  /// Of the argument \p N of \p C, which \p From makes.
  bool followsArgument(const Node &N, const Call &C, const Invocation &From) {
    const Body *Callee =
        C.isDispatched() ? nullptr : F.index().bodyOf(C.Callee);
    const int Position = C.indexOf(N);
    if (!C.Callee || Position < 0)
      return true;
    if (Position >= static_cast<int>(C.Callee->getNumParams()))
      return !C.has(Trait::Prints) || isPrintedAsText(C, N) ||
             !C.Args[0]->core().is<StringLiteral>();
    return !Callee || !isInSight(*Callee) ||
           follows(*Callee->function()->getParamDecl(Position),
                   From.enter(C, *Callee));
  }

private:
  /// An empty body is a stub, and says nothing of what is to come.
  bool isInSight(const Body &B) const {
    return B.OnDevice && !B.Roots.back()->Children.empty() &&
           !F.context().getDiagnostics().hasUncompilableErrorOccurred() &&
           !F.conditionals().dependsOnPass(B.Owner->getSourceRange());
  }

  bool follows(const VarDecl &Pointer, const Invocation &Run) {
    if (!Pointer.getType()->isPointerType())
      return true;
    return Seen.insert({&Pointer, &Run}).second &&
           llvm::any_of(F.index().references(&Pointer), [&](const Node *Ref) {
             return Ref->In != &Run.body() ||
                    (Run.reaches(*Ref) && follows(*Ref, Run));
           });
  }

  bool follows(const Node &N, const Invocation &Run) {
    if (const auto *Local = dyn_cast_or_null<VarDecl>(N.Initialises))
      return !Local->hasLocalStorage() || follows(*Local, Run);
    const Node *P = N.Parent;
    if (!P || N.Initialises)
      return true;
    if (P->isCast(CK_PointerToBoolean) || P->isCast(CK_ToVoid))
      return false;
    if (P->isWrapper() || (P->is<CastExpr>() && P->type()->isPointerType()))
      return follows(*P, Run);
    if (const auto *Op = P->as<BinaryOperator>(); Op && Op->isEqualityOp()) {
      // It never equals a pointer that leads somewhere, as an end should.
      const Node &Other = *P->Children[&N == P->Children[0]];
      const auto *Peer = dyn_cast_or_null<ParmVarDecl>(Other.core().variable());
      return !Other.isNull() && (!Peer || follows(*Peer, Run));
    }
    const std::optional<Call> C = Call::taking(N);
    return !C || followsArgument(N, *C, Run);
  }

  const Facts &F;
  llvm::DenseSet<std::pair<const VarDecl *, const Invocation *>> Seen;
};

} // namespace

void Tracer::stepKernel(const State &S) {
  if (const std::optional<Call> Launch =
          S.R.isPointer() && Origin->variable() &&
                  S.At->parentAs<CUDAKernelCallExpr>()
              ? Call::taking(*S.At)
              : std::nullopt;
      Launch && !PointerUses(F).followsArgument(*S.At, *Launch, *S.Run))
    return end(S, Sink::Compared);
  // A struct may carry a handle that the kernel has no use for. That is certain
  // if device code names other members, but not this one.
  auto IsUsed = [&](const FieldDecl *Field) {
    return llvm::any_of(Index.references(Field), [](const Node *Ref) {
      return Ref->In->Declared != Side::Host;
    });
  };
  const FieldDecl *Member =
      S.R.size() > 1 ? S.R[S.R.size() - 2].Field : nullptr;
  const bool IsKey = Member && Member->getType()->isVoidPointerType() &&
                     !IsUsed(Member) &&
                     llvm::any_of(Member->getParent()->fields(), IsUsed);
  end(S.mixed(S.R.size() > 1), IsKey ? Sink::Compared : Sink::Device);
}

/// Whether the parameter \p Format gets to vprintf, or one of its kind, as the
/// format. It may go through \p Depth more of the user's functions.
static bool isPrinted(const ParmVarDecl &Format, const CodeIndex &Index,
                      int Depth) {
  return llvm::any_of(Index.references(&Format), [&](const Node *Ref) {
    while (Ref->Parent && &Ref->Parent->core() == &Ref->core())
      Ref = Ref->Parent;
    const std::optional<Call> C = Call::taking(*Ref);
    const int Position = C ? C->indexOf(*Ref) : -1;
    if (Position < 0 || !C->Callee || C->Callee->isVariadic())
      return false;
    if (C->has(Trait::Prints))
      return Position + 2 == static_cast<int>(C->Args.size());
    const Body *Callee = Depth > 0 ? Index.calleeOf(*C) : nullptr;
    return Callee && isPrinted(*Callee->function()->getParamDecl(Position),
                               Index, Depth - 1);
  });
}

bool printsLikePrintf(const FunctionDecl &Function, const CodeIndex &Index) {
  constexpr int Deepest = 4;
  const auto *Format = Function.getMostRecentDecl()->getAttr<FormatAttr>();
  const Body *Own = Index.bodyOf(&Function);
  if (Format || !Own || Function.param_empty())
    return Format && Format->getType()->getName().contains("printf");
  return isPrinted(*Own->function()->parameters().back(), Index, Deepest);
}

void Tracer::stepCall(const State &S, const Call &C) {
  if (C.At->is<CUDAKernelCallExpr>())
    return stepKernel(S);
  if (!S.In && C.At->In == Origin->In)
    extend(*C.At);
  if (!C.Callee)
    return enterTargets(S, C) ? void() : end(S, Sink::Unknown);
  if (C.api())
    return stepRuntime(S, C);
  const int Position = C.indexOf(*S.At);
  if (Position >= 0 && Position == F.project().symbolParameter(*C.Callee))
    return end(S, Sink::Symbol);
  if (Position >= 0 && !S.R.empty() &&
      F.project().takesDevicePointers(*C.Callee))
    return end(S, Sink::Device);

  if (C.isTrivialCopy()) {
    if (Position < 0 && S.R.isPointer() && S.At->type()->isPointerType())
      return end(S, Sink::Write);
    if (Position < 0)
      return;
    if (C.Object)
      store(S.at(*C.At), *C.Object);
    return reach(S.at(*C.At));
  }
  if (const auto *Method = dyn_cast<CXXMethodDecl>(C.Callee);
      Method && Position < 0 &&
      (Method->isStatic() ||
       (isa<CXXDestructorDecl>(Method) && Method->isTrivial())))
    return;
  if (enterTargets(S, C))
    return;
  if (isLibrary(*C.Callee) ||
      (Position >= static_cast<int>(C.Callee->getNumParams()) &&
       printsLikePrintf(*C.Callee, Index)))
    return stepLibrary(S, C);
  if (const Body *Callee = Index.calleeOf(C);
      Callee && Position < static_cast<int>(C.Callee->getNumParams()))
    return enter(S, C, *Callee);
  if (enterOtherFile(S, C))
    return;
  if (memberWithRole(S.R) != S.R.end())
    stepDescriptor(S.mixed());
  end(S, unknownUse(S.At->type()));
}

Sink::Placement placementOf(Role Side, std::optional<CopyKind> Kind) {
  if (!Kind || *Kind == CopyKind::Default)
    return Sink::Placement::Either;
  const bool OnDevice =
      *Kind == CopyKind::DeviceToDevice ||
      *Kind == (Side == Role::Source ? CopyKind::DeviceToHost
                                     : CopyKind::HostToDevice);
  return OnDevice ? Sink::Placement::Device : Sink::Placement::Host;
}

void Tracer::stepRuntime(const State &S, const Call &C) {
  const Role Plays = C.roleOf(*S.At);
  if (Plays == Role::Symbol) {
    const bool ByReference =
        C.Callee->getParamDecl(C.indexOf(*S.At))->getType()->isReferenceType();
    return end(S, (ByReference ? S.R.empty() : S.R.isPointer())
                      ? Sink::Symbol
                      : Sink::SymbolHolder);
  }
  if (C.performs(Operation::Describe))
    return reach(S.at(*C.At).behind(
        Selector::member(*C.At->type()->getAsRecordDecl()->field_begin())));
  if (Plays == Role::Other)
    return stepLibrary(S, C);
  if (Plays == Role::Descriptor)
    return stepDescriptor(S);
  const Node *Kind = C.arg(Role::Kind);
  stepRole(S, Plays,
           asCopyKind(Kind ? S.Run->valueOf(*Kind).exact() : std::nullopt));
}

void Tracer::stepDescriptor(const State &S) {
  const Selector *Member = memberWithRole(S.R);
  if (Member == S.R.end())
    return end(S, Sink::Unknown);
  const size_t Depth = Member - S.R.begin();
  std::optional<CopyKind> Kind = CopyKind::Default;
  for (const FieldDecl *Field : Member->Field->getParent()->fields()) {
    if (roleOf(*Field) != Role::Kind)
      continue;
    const Node *Struct = S.At->core().operandOf(UO_AddrOf);
    const Route Part{Selector::member(Field)};
    const ArrayRef<Definition> Set =
        Struct ? F.definitionsAt(Struct->inner(), Part)
               : ArrayRef<Definition>();
    const Store *Only = Set.size() == 1 ? Set[0].By : nullptr;
    Kind = asCopyKind(Only && Only->Value ? S.Run->valueOf(*Only->Value).exact()
                                          : std::nullopt);
  }
  stepRole(S.with(S.R.rest(Depth + 1)),
           Kind ? roleOf(*Member->Field) : Role::AnyMemory, Kind);
}

void Tracer::stepRole(const State &S, Role Plays,
                      std::optional<CopyKind> Kind) {
  // The runtime's structs wrap a pointer together with its pitch or its type.
  if (S.R.startsWith(Selector::Member) && isLibrary(*S.R[0].Field) &&
      Plays != Role::KernelArgument)
    return stepRole(S.with(S.R.rest()), Plays, Kind);
  if (Plays == Role::KernelArgument)
    return S.R.empty() && !S.At->type()->isArrayType()
               ? end(S, Sink::LibraryRead)
               : stepKernel(S);
  // The runtime reads each argument of a kernel on the host.
  if (Plays == Role::KernelArguments && S.R.size() > 1)
    return S.R.size() == 2 ? end(S, Sink::AnyMemory)
                           : stepKernel(S.with(S.R.rest(2)));
  if ((Plays == Role::Sources || Plays == Role::Destinations) && S.R.size() > 1)
    return stepRole(S.with(S.R.rest()),
                    Plays == Role::Sources ? Role::Source : Role::Destination,
                    Kind);
  if (!S.R.isPointer()) {
    // The address itself is copied to the device, for kernels to use.
    if (Plays == Role::Source && !S.R.empty() &&
        placementOf(Role::Destination, Kind) == Sink::Placement::Device)
      return stepKernel(S.with(S.R.rest()));
    if (Plays != Role::Result && Plays != Role::Destination)
      end(S, Sink::Unknown);
    return;
  }
  end(S, sinkOf(Plays),
      placementOf(Plays, Plays == Role::Source || Plays == Role::Destination
                             ? Kind
                             : std::nullopt));
}

void Tracer::enter(State S, const Call &C, const Body &Callee) {
  const int Position = C.indexOf(*S.At);
  if (Position < 0 && !S.At->type()->isPointerType() &&
      !isPointerLike(S.At->type()))
    S = S.behind({Selector::Deref, 0});
  const Invocation &Run = S.Run->enter(C, Callee);
  const bool Mixed = S.isDoubtful(*C.At);
  const auto [Entry, IsNew] = Frames.try_emplace({&Run, Position, S.R, Mixed});
  Frame &Inside = Entry->second;
  Inside.Callee = &Run;
  Inside.Callers.push_back(S.at(*C.At));
  for (const Exit &E : std::vector(Inside.Exits))
    resume(E, S.at(*C.At));
  const State Start{Callee.Roots.front(), S.R,  &Run, &Inside,
                    std::nullopt,         Mixed};
  if (IsNew && Position >= 0)
    assign(Start, *Callee.function()->getParamDecl(Position), nullptr);
  else if (IsNew && !Callee.Creator)
    assign(Start, *Callee.Owner, nullptr);
}

void Tracer::leave(const State &S, const Decl *Through) {
  const Body &From = S.Run->body();
  // Which of several values a function returns depends on what is not known.
  const Exit E{Through, S.R,
               S.Mixed || S.Joined || (!Through && From.any([&](const Node &N) {
                 return N.is<ReturnStmt>() && !N.contains(*S.At) &&
                        !N.Children.empty() && !N.Children[0]->isNull() &&
                        S.Run->reaches(N);
               }))};
  // In a lambda, `this` and the captured parameters are those of its creator.
  if (Through && Through != From.Owner &&
      Through->getDeclContext() != From.function() &&
      !declaresSameEntity(Through, From.Owner))
    return end(S, Sink::Unknown);
  if (S.In && S.In->Callee == S.Run) {
    if (llvm::is_contained(S.In->Exits, E))
      return;
    S.In->Exits.push_back(E);
    for (const State &Caller : std::vector(S.In->Callers))
      resume(E, Caller);
    return;
  }
  Result.Escapes = true;
  if (!Returned.insert({S.Run, E}).second)
    return;
  const SmallVector<Call, 2> Callers = From.callers();
  if (Callers.empty() && memberWithRole(S.R) != S.R.end())
    stepDescriptor(S.mixed());
  const bool IsAnswered =
      From.Exported && From.function() && !From.function()->isMain() &&
      cross(S.mixed(E.Mixed),
            crossingOf({Through, S.R, false}, *From.function()));
  if (Callers.empty() && !IsAnswered && isa_and_nonnull<FunctionDecl>(Through))
    enterOtherMethods(S, From);
  // A virtual call may run another override.
  for (const CallEdge &Edge : From.Incoming)
    for (const Invocation *Run : F.execution().onHost(*Edge.At->In))
      if (Edge.Kind == CallEdge::Override && !Through && Run->reaches(*Edge.At))
        reach({Edge.At, E.R, Run, nullptr, std::nullopt, true});
  for (const Call &C : Callers)
    for (const Invocation *Run : F.execution().onHost(*C.At->In))
      if (Run->reaches(*C.At) && &Run->enter(C, From) == S.Run)
        resume(E, {C.At, {}, Run});
}

void Tracer::resume(const Exit &E, const State &Caller) {
  const State S = Caller.with(E.R).mixed(E.Mixed);
  const std::optional<Call> C = Call::at(*S.At);
  if (C && C->Callee && isLibrary(*C->Callee))
    return resumeInLibrary(S, *C, E.Through);
  if (!E.Through || !C)
    return reach(S);
  const auto *Parameter = dyn_cast<ParmVarDecl>(E.Through);
  const Node *Target =
      Parameter ? C->arg(static_cast<int>(Parameter->getFunctionScopeIndex()))
                : C->Object;
  const bool IsPointer = !Parameter || !Parameter->getType()->isReferenceType();
  if (IsPointer && !E.R.startsWith(Selector::Deref))
    return end(S, Sink::Unknown);
  const State Object =
      IsPointer ? S.with(E.R.rest()).mixed(E.R[0].Index != 0) : S;
  if (Target)
    return store(Object, *Target);
  reach(Object);
  if (const auto *Constructor = dyn_cast<CXXConstructorDecl>(C->Callee))
    destroy(S, *Constructor->getParent());
}

/// The destructor is the one use of an object that has no node.
void Tracer::destroy(const State &S, const CXXRecordDecl &Class) {
  const CXXDestructorDecl *Destructor = Class.getDestructor();
  if (!Destructor || !Destructor->isUserProvided())
    return;
  const Body *Callee = Index.bodyOf(Destructor);
  if (!Callee)
    return end(S, Sink::Unknown);
  // What happens to the object until then is not followed.
  auto IsOtherStore = [&](const Node *Ref) {
    while (Ref && !Stored.contains(Ref) &&
           !isa<CXXDestructorDecl>(Ref->In->Owner))
      Ref = Ref->Parent;
    return !Ref;
  };
  const bool MayChange = llvm::any_of(S.R, [&](const Selector &Step) {
    return Step.Field &&
           llvm::any_of(F.stores().indirect(*Step.Field), IsOtherStore);
  });
  Result.Escapes = true;
  for (const Invocation *Run : F.execution().onHost(*Callee))
    assign({Callee->Roots.front(), S.R, Run, nullptr, 0, S.Mixed || MayChange},
           *Destructor, nullptr);
}

} // namespace cusym
