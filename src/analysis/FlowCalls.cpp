#include "analysis/LibraryModel.h"
#include "analysis/Tracer.h"
#include "cusym/RuntimeApi.h"
#include "clang/AST/ASTContext.h"
#include "clang/AST/Attr.h"

using namespace clang;

namespace cusym {

int ProjectFunctions::symbolParameter(const FunctionDecl &Function) const {
  if (SymbolWrappers.empty())
    return -1;
  const auto It = SymbolWrappers.find(Function.getQualifiedNameAsString());
  return It == SymbolWrappers.end() ? -1 : static_cast<int>(It->second);
}

bool ProjectFunctions::takesDevicePointers(const FunctionDecl &Function) const {
  return !DevicePointerFunctions.empty() &&
         DevicePointerFunctions.contains(Function.getQualifiedNameAsString());
}

static bool isConstVoidPointer(QualType Type) {
  return Type->isVoidPointerType() && Type->getPointeeType().isConstQualified();
}

/// Whether an override that is not known here may run instead of the callee.
static bool isDispatched(const Call &C) {
  const auto *Method = dyn_cast<CXXMethodDecl>(C.Callee);
  return Method && Method->isVirtual() && C.Object &&
         Method->getDevirtualizedMethod(C.Object->expr(), false) != Method;
}

void Tracer::stepCall(State S, const Call &C) {
  if (C.At->is<CUDAKernelCallExpr>())
    // A struct may carry a handle that the kernel has no use for.
    return end(S.atLeast(S.R && S.R->Rest ? Mixed : Sure), Fate::Device);
  if (!C.Callee)
    return end(S, Fate::Unknown);
  if (!S.In)
    while (!Result.Extent->contains(*C.At) && Result.Extent->Parent &&
           Result.Extent->In == C.At->In)
      Result.Extent = Result.Extent->Parent;
  if (const RuntimeFunction *Function = runtimeFunction(C.Callee))
    return stepRuntime(S, C, *Function);
  const int Position = C.indexOf(*S.At);
  if (Position >= 0 && Position == Project.symbolParameter(*C.Callee))
    return end(S, Fate::Symbol);
  if (Position >= 0 && S.R && Project.takesDevicePointers(*C.Callee))
    return end(S, Fate::Device);

  if (C.isTrivialCopy()) {
    if (cast<CXXMethodDecl>(C.Callee)->getParent()->isEmpty())
      return;
    if (!S.R || (Position < 0 && isPlainPointer(S.R)))
      return end(S, Position < 0 ? Fate::Write : Fate::Read);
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
  if (isLibrary(*C.Callee))
    return stepLibrary(S, C);
  const Body *Callee = Index.bodyOf(C.Callee);
  if (Callee && Callee->OnHost && !isDispatched(C) &&
      Position < static_cast<int>(C.Callee->getNumParams()))
    return enter(S, C, *Callee);
  end(S,
      isConstVoidPointer(S.At->type()) ? Fate::UnknownHandle : Fate::Unknown);
}

static Fate::Placement placementOf(Role Side, std::optional<CopyKind> Kind) {
  if (!Kind || *Kind == CopyKind::Default)
    return Fate::Placement::Either;
  const bool OnDevice =
      *Kind == CopyKind::DeviceToDevice ||
      *Kind == (Side == Role::Source ? CopyKind::DeviceToHost
                                     : CopyKind::HostToDevice);
  return OnDevice ? Fate::Placement::Device : Fate::Placement::Host;
}

void Tracer::stepRuntime(State S, const Call &C,
                         const RuntimeFunction &Function) {
  const int Position = C.indexOf(*S.At);
  const Role Is = Function.role(Position);
  if (Is == Role::Symbol) {
    const bool ByReference =
        C.Callee->getParamDecl(Position)->getType()->isReferenceType();
    const bool IsKey = ByReference ? !S.R : isPlainPointer(S.R);
    const Node *Slot = C.arg(Function.position(Role::Result));
    const VarDecl *Holder = S.At->core().variable();
    ResolvedInPlace |=
        Slot && Holder && Holder->getType()->isReferenceType() &&
        Slot->any([&](const Node &N) { return N.variable() == Holder; });
    return end(S, IsKey ? Fate::Symbol : Fate::SymbolHolder);
  }
  if (Is == Role::KernelArguments && S.R && S.R->Rest)
    return end(S, isPlainPointer(S.R->Rest) ? Fate::AnyMemory : Fate::Device);
  const std::optional<CopyKind> Kind = copyKind(C, Function, Index);
  if (!isPlainPointer(S.R)) {
    // The address itself is copied to the device, for kernels to use.
    if (Is == Role::Source && S.R &&
        placementOf(Role::Destination, Kind) == Fate::Placement::Device)
      return end(S.atLeast(isPlainPointer(S.R->Rest) ? Sure : Mixed),
                 Fate::Device);
    if (Is != Role::Result && Is != Role::Destination)
      end(S, Fate::Unknown);
    return;
  }
  switch (Is) {
  case Role::Source:
    return end(S, Fate::CopySource, placementOf(Is, Kind));
  case Role::Destination:
    return end(S, Fate::CopyDestination, placementOf(Is, Kind));
  case Role::Result:
    return end(S, Fate::LibraryWrite);
  case Role::DeviceMemory:
    return end(S, Fate::Device);
  case Role::Freed:
    return end(S, Fate::Freed);
  default:
    return end(S, Fate::Unknown);
  }
}

/// Follows an address that is an element of a std::vector or std::array.
bool Tracer::stepContainer(State S, const Call &C) {
  if (!C.Object || !S.R)
    return false;
  const StringRef Class = standardClass(C.Object->type());
  const OverloadedOperatorKind Op = C.Callee->getOverloadedOperator();
  if (Class == "__normal_iterator" && S.At == C.Object) {
    if (Op == OO_Star)
      stepElement(S, *C.At, nullptr);
    else
      reach(S.at(*C.At));
    return true;
  }
  if (!llvm::is_contained({"vector", "array", "initializer_list"}, Class))
    return false;
  if (S.At != C.Object) {
    if (C.name() != "push_back")
      return false;
    store(S.at(*C.At).with(prepend(Route::Element, S.R)), *C.Object);
    return true;
  }
  if (!startsWith(S.R, Route::Element))
    return false;
  if (Op == OO_Subscript || C.name() == "at")
    stepElement(S, *C.At, C.arg(0));
  else if (llvm::is_contained({"begin", "end", "data"}, C.name()))
    reach(S.at(*C.At).with(prepend(Route::Deref, S.R->Rest)).atLeast(Mixed));
  else
    return llvm::is_contained({"size", "empty", "push_back"}, C.name());
  return true;
}

void Tracer::stepLibrary(State S, const Call &C) {
  if (isIdentity(C) || (C.At->is<CXXConstructExpr>() &&
                        S.At->inner().is<CXXStdInitializerListExpr>() &&
                        standardClass(C.At->type()) == "vector"))
    return reach(S.at(*C.At));
  if (stepContainer(S, C))
    return;
  if (S.R && !isPlainPointer(S.R))
    return end(S, Fate::Unknown);
  const LibraryEffect Effect = libraryEffect(C, *S.At, S.R != nullptr);
  if (Effect.Ends)
    end(S, *Effect.Ends);
  if (Effect.Stores)
    end(S, Fate::Unknown);
  if (!Effect.Returns || C.At->isDiscarded())
    return;
  if (C.At->expr()->isGLValue())
    reach(S.at(*C.At).with(nullptr));
  else if (C.At->type()->isPointerType())
    reach(S.at(*C.At).with(prepend(Route::Deref, nullptr)));
  else
    end(S.at(*C.At), Fate::Unknown);
}

void Tracer::enter(State S, const Call &C, const Body &Callee) {
  const FunctionDecl &Function = *Callee.function();
  const int Position = C.indexOf(*S.At);
  if (Position < 0 && !S.At->type()->isPointerType())
    S = S.with(prepend(Route::Deref, S.R));
  const Certainty Level = S.At->isConditional() && S.Level == Joined
                              ? Mixed
                              : std::max(S.Level, Joined);
  const auto [Entry, IsNew] =
      Frames.try_emplace({&Callee, Position, S.R, Level});
  Frame &F = Entry->second;
  F.Callee = &Callee;
  F.Callers.emplace_back(C.At, S.In);
  for (const Exit &E : std::vector(F.Exits))
    resume(E, *C.At, S.In);
  if (!IsNew)
    return;
  const State Inside{Callee.Roots.front(), S.R, &F, Level};
  if (Position < 0) {
    if (!Callee.Creator)
      assign(Inside, Function, Index.thisIn(&Function));
    return;
  }
  const ParmVarDecl *Parameter = Function.getParamDecl(Position);
  assign(Inside, *Parameter, Index.references(Parameter));
}

void Tracer::leave(State S, const Decl *Through) {
  // The function may return other values too, depending on its arguments.
  if (!Through &&
      (S.At->core().is<ConditionalOperator>() ||
       S.At->In->any([&](const Node &N) {
         return N.is<ReturnStmt>() && !N.contains(*S.At) &&
                !N.Children.empty() &&
                !N.Children[0]
                     ->core()
                     .is<CXXNullPtrLiteralExpr, GNUNullExpr, IntegerLiteral>();
       })))
    S = S.atLeast(Mixed);
  const Exit E{Through, S.R, S.Level};
  if (S.In && S.In->Callee == S.At->In) {
    if (llvm::any_of(S.In->Exits,
                     [&](const Exit &Old) { return !(Old < E) && !(E < Old); }))
      return;
    S.In->Exits.push_back(E);
    for (const auto &[CallSite, In] : std::vector(S.In->Callers))
      resume(E, *CallSite, In);
    return;
  }
  Result.Escapes = true;
  if (!Returned.insert({S.At->In, E}).second)
    return;
  for (const Node *CallSite : S.At->In->Callers)
    resume(E, *CallSite, nullptr);
}

void Tracer::resume(const Exit &E, const Node &CallSite, Frame *In) {
  const State S{&CallSite, E.R, In, E.Level};
  const std::optional<Call> C = Call::at(CallSite);
  if (!E.Through || !C)
    return reach(S);
  if (const auto *Parameter = dyn_cast<ParmVarDecl>(E.Through)) {
    if (const Node *Argument =
            C->arg(static_cast<int>(Parameter->getFunctionScopeIndex())))
      store(S, *Argument);
  } else if (C->Object && C->Object->type()->isPointerType()) {
    store(S, *C->Object);
  } else if (startsWith(E.R, Route::Deref)) {
    if (C->Object)
      return store(S.with(E.R->Rest), *C->Object);
    reach(S.with(E.R->Rest));
    // The destructor is the one use of an object that has no node.
    const auto *Constructor = dyn_cast<CXXConstructorDecl>(C->Callee);
    const FunctionDecl *Destructor =
        Constructor ? Constructor->getParent()->getDestructor() : nullptr;
    if (Destructor && Destructor->isUserProvided() && !Index.bodyOf(Destructor))
      end(S, Fate::Unknown);
    for (const Node *This :
         Destructor ? Index.thisIn(Destructor) : ArrayRef<const Node *>())
      reach({This, E.R, nullptr, std::max(E.Level, Joined)});
  }
}

} // namespace cusym
