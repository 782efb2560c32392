// Links bodies to each other and works out which side runs each of them.
#include "cusym/ast/Attributes.h"
#include "cusym/ast/CodeIndex.h"
#include "clang/AST/ASTContext.h"
#include "clang/AST/Attr.h"
#include "clang/AST/DeclTemplate.h"

using namespace clang;

namespace cusym {

SmallVector<const FunctionDecl *, 2> callTargets(const Node &Argument) {
  SmallVector<const FunctionDecl *, 2> Targets;
  if (const auto *Ref = Argument.core().as<DeclRefExpr>())
    if (const auto *Function = dyn_cast<FunctionDecl>(Ref->getDecl()))
      Targets.push_back(Function);
  const CXXRecordDecl *Record = Argument.type()->getAsCXXRecordDecl();
  if (!Record || !Record->hasDefinition() || isLibrary(*Record))
    return Targets;
  for (const NamedDecl *Member : Record->lookup(
           Record->getASTContext().DeclarationNames.getCXXOperatorName(
               OO_Call))) {
    if (const auto *Template = dyn_cast<FunctionTemplateDecl>(Member))
      llvm::append_range(Targets, Template->specializations());
    else if (const auto *Function = dyn_cast<FunctionDecl>(Member))
      Targets.push_back(Function);
  }
  return Targets;
}

/// The one constructor of \p Class that can take \p Count arguments.
static const CXXConstructorDecl *onlyConstructor(const CXXRecordDecl &Class,
                                                 size_t Count) {
  if (Class.hasInheritedConstructor() ||
      llvm::any_of(Class.decls(), [](const Decl *D) {
        const auto *Template = dyn_cast<FunctionTemplateDecl>(D);
        return Template &&
               isa<CXXConstructorDecl>(Template->getTemplatedDecl());
      }))
    return nullptr;
  SmallVector<const CXXConstructorDecl *, 2> Fits;
  for (const CXXConstructorDecl *Constructor : Class.ctors())
    if (Constructor->isUsed() && !Constructor->isImplicit() &&
        Constructor->getMinRequiredArguments() <= Count &&
        Count <= Constructor->getNumParams())
      Fits.push_back(Constructor);
  return Fits.size() == 1 ? Fits[0] : nullptr;
}

/// The user's class whose objects the container or smart pointer in \p C owns.
static const CXXRecordDecl *elementClass(const Call &C) {
  const QualType Holder = C.Object ? C.Object->type() : C.At->type();
  const auto *Instance = dyn_cast_or_null<ClassTemplateSpecializationDecl>(
      (Holder->isPointerType() ? Holder->getPointeeType() : Holder)
          ->getAsCXXRecordDecl());
  const CXXRecordDecl *Element =
      hasTrait(Instance, Trait::OwnsElements)
          ? Instance->getTemplateArgs()[0].getAsType()->getAsCXXRecordDecl()
          : nullptr;
  // A smart pointer that is given its object may be given a deleter too.
  return Element && Element->hasDefinition() && !isLibrary(*Element) &&
                 (!hasTrait(Instance, Trait::SmartPointer) ||
                  C.has(Trait::Emplaces))
             ? Element
             : nullptr;
}

static bool isSized(const Call &C) {
  return (C.At->is<CXXConstructExpr>() || C.has(Trait::Resizes)) &&
         !C.Args.empty() && C.Args[0]->type()->isIntegerType() &&
         (C.Args.size() == 1 || C.Args[1]->is<CXXDefaultArgExpr>());
}

const CXXConstructorDecl *elementConstructor(const Call &C) {
  const CXXRecordDecl *Element = elementClass(C);
  if (!Element || isSized(C))
    return Element ? onlyConstructor(*Element, 0) : nullptr;
  // One argument may be the element itself, or the place to put it.
  const bool Forwards =
      C.has(Trait::Emplaces) && llvm::none_of(C.Args, [&](const Node *Each) {
        return Each->type()->getAsCXXRecordDecl() == Element ||
               hasTrait(Each->type(), Trait::Iterator);
      });
  return Forwards ? onlyConstructor(*Element, C.Args.size()) : nullptr;
}

/// The destructor of the user's class that the library call \p C leads to.
static const CXXDestructorDecl *elementDestructor(const Call &C) {
  const CXXRecordDecl *Element = elementClass(C);
  return Element && (isSized(C) || C.has(Trait::Emplaces) ||
                     C.isOperator(OO_Equal) || C.has(Trait::DestroysElements))
             ? Element->getDestructor()
             : nullptr;
}

/// Whether the name \p Ref of a function only says what a call is to call.
static bool isCalleeName(const Node &Ref) {
  const Node *N = &Ref;
  while (N->Parent && N->Parent->is<ParenExpr, ImplicitCastExpr>())
    N = N->Parent;
  return N->parentAs<CallExpr>() && N == N->Parent->Children[0];
}

void CodeIndex::link() {
  llvm::DenseMap<const Decl *, SmallVector<const FunctionDecl *, 2>> Overriders;
  for (const Body &B : Bodies)
    if (const auto *Method = dyn_cast<CXXMethodDecl>(B.Owner)) {
      SmallVector<const NamedDecl *, 2> Bases;
      Ctx.getOverriddenMethods(Method, Bases);
      for (size_t I = 0; I < Bases.size(); ++I) {
        Overriders[Bases[I]->getCanonicalDecl()].push_back(Method);
        Ctx.getOverriddenMethods(Bases[I], Bases);
      }
    }

  auto Link = [&](CallEdge::KindTy Kind, const Node &At,
                  const Decl *Target) -> Body * {
    Body *To = Target ? BodyOf.lookup(Target->getCanonicalDecl()) : nullptr;
    if (To) {
      To->Incoming.push_back({Kind, &At, To});
      writable(*At.In).Outgoing.push_back({Kind, &At, To});
    }
    return To;
  };
  for (const Node &N : Nodes) {
    if (const auto *Ref = N.as<DeclRefExpr>(); Ref && !isCalleeName(N))
      Link(CallEdge::Value, N, Ref->getDecl());
    // An aggregate is made without a call, but is destroyed like any object.
    if (const CXXRecordDecl *Class =
            N.is<InitListExpr>() ? N.type()->getAsCXXRecordDecl() : nullptr;
        Class && Class->hasDefinition())
      Link(CallEdge::Implicit, N, Class->getDestructor());
    const std::optional<Call> C = Call::at(N);
    if (!C || !C->Callee)
      continue;
    Link(CallEdge::Direct, N, C->Callee);
    if (const auto *Constructor = dyn_cast<CXXConstructorDecl>(C->Callee))
      Link(CallEdge::Implicit, N, Constructor->getParent()->getDestructor());
    for (const FunctionDecl *Overrider :
         Overriders.lookup(C->Callee->getCanonicalDecl()))
      Link(CallEdge::Override, N, Overrider);
    if (!isLibrary(*C->Callee) && !N.is<CUDAKernelCallExpr>())
      continue;
    if (C->api())
      RuntimeCalls.push_back(*C);
    Link(CallEdge::Implicit, N, elementConstructor(*C));
    Link(CallEdge::Implicit, N, elementDestructor(*C));
    for (const Node *Argument : C->Args)
      for (const FunctionDecl *Target : callTargets(*Argument)) {
        Body *Functor = Link(CallEdge::Functor, N, Target);
        // Clang runs an unmarked lambda on the device when asked to.
        if (Functor && Functor->Creator && Functor->Declared == Side::Host &&
            C->mayLaunch())
          Functor->Declared = Side::Both;
      }
  }
  for (const Body &B : Bodies)
    if (B.Creator)
      Link(CallEdge::Value, *B.Creator, B.Owner);
}

bool CodeIndex::isIndirectCall(const Node &N) const {
  const std::optional<Call> C = Call::at(N);
  if (!C || N.is<CUDAKernelCallExpr>())
    return false;
  if (!C->Callee)
    return true;
  return isLibrary(*C->Callee)
             ? C->isOperator(OO_Call) || C->has(Trait::Invokes)
             : !C->Callee->isTrivial() && !bodyOf(C->Callee);
}

void addCallees(BodySet &Bodies, EdgeFilter Follows) {
  for (size_t I = 0; I < Bodies.size(); ++I)
    for (const CallEdge &E : Bodies[I]->Outgoing)
      if (!Bodies.contains(E.To) && Follows(E))
        Bodies.insert(E.To);
}

void addCallers(BodySet &Bodies, EdgeFilter Follows) {
  for (size_t I = 0; I < Bodies.size(); ++I)
    for (const CallEdge &E : Bodies[I]->Incoming)
      if (!Bodies.contains(E.At->In) && Follows(E))
        Bodies.insert(E.At->In);
}

void addCallsLeadingTo(llvm::DenseSet<const Node *> &Calls) {
  auto IsHostCall = [](const CallEdge &E) {
    return E.isCall() && E.At->In->OnHost;
  };
  BodySet Bodies;
  for (const Node *N : Calls)
    Bodies.insert(N->In);
  addCallers(Bodies, IsHostCall);
  for (const Body *B : Bodies)
    for (const CallEdge &E : llvm::make_filter_range(B->Incoming, IsHostCall))
      Calls.insert(E.At);
}

bool staysOnHost(const CallEdge &E) {
  if (E.To->Declared == Side::Device || isCompileTime(*E.At))
    return false;
  if (E.To->Declared == Side::Host || E.Kind == CallEdge::Direct ||
      E.Kind == CallEdge::Implicit || E.Kind == CallEdge::Indirect)
    return true;
  if (E.At->is<LambdaExpr>())
    return E.At->In->Declared == Side::Both &&
           !hasWritten<CUDADeviceAttr>(*E.To->Owner);
  const std::optional<Call> C = Call::at(*E.At);
  if (C && E.Kind == CallEdge::Functor)
    return libraryOf(*C->Callee) == Library::Thrust
               ? policyOf(C->Args[0]->type()) == Policy::Host
               : C->has(Trait::Invokes) ||
                     (C->Callee->isInStdNamespace() &&
                      isAlgorithm(C->Callee)) ||
                     (C->Object && isAlgorithm(C->Object->core().variable()));
  const auto *Member = E.At->as<CXXMemberCallExpr>();
  return Member &&
         declaresSameEntity(Member->getMethodDecl()->getDevirtualizedMethod(
                                Member->getImplicitObjectArgument(), false),
                            E.To->Owner);
}

void CodeIndex::markHostCode(
    llvm::function_ref<bool(const Body &)> IsCalledFromAfar) {
  BodySet Host, WithVariables;
  for (Body &B : Bodies) {
    if (B.Creator && B.Declared == Side::Host && B.OnDevice)
      B.Declared = Side::Both;
    if (B.Declared == Side::Host && !DevicePassOnly.contains(&B))
      Host.insert(&B);
  }
  for (const VarDecl *Var : Globals)
    if (hasWritten<CUDADeviceAttr>(*Var) || hasWritten<CUDAConstantAttr>(*Var))
      for (const Node *Ref : references(Var))
        if (Ref->In->Declared == Side::Both)
          WithVariables.insert(Ref->In);
  auto Runs = [&](const CallEdge &E) {
    return !DevicePassOnly.contains(E.To) && staysOnHost(E);
  };
  addCallers(WithVariables, Runs);
  addCallees(Host, Runs);
  for (const Body *B : WithVariables)
    if (B->Exported && !Host.contains(B) && B->Declared == Side::Both &&
        IsCalledFromAfar(*B))
      writable(*B).IsCalledFromAfar = Host.insert(B);
  addCallees(Host, Runs);
  for (const Body *B : Host)
    writable(*B).OnHost = true;
}

static bool isExported(const Body &B) {
  const FunctionDecl *Function = B.function();
  // Other files can launch a kernel, but not call a device function.
  if (B.Creator ||
      (B.Declared == Side::Device && !B.Owner->hasAttr<CUDAGlobalAttr>()))
    return false;
  if (B.Declared == Side::Device)
    return Function->isExternallyVisible() && !Function->isInlined() &&
           Function->getTemplateSpecializationKind() !=
               TSK_ImplicitInstantiation;
  const auto *Method = dyn_cast<CXXMethodDecl>(B.Owner);
  return !Function || (Method && Method->isVirtual()) ||
         !isDiscardableGVALinkage(
             Function->getASTContext().GetGVALinkageForFunction(Function));
}

void CodeIndex::markLiveCode() {
  BodySet Live, Device;
  for (Body &B : Bodies) {
    B.Exported = isExported(B);
    if (B.Exported)
      Live.insert(&B);
  }
  addCallees(Live, [](const CallEdge &) { return true; });
  for (const Body *B : Live) {
    writable(*B).Live = true;
    if (B->Declared == Side::Device)
      Device.insert(B);
  }
  addCallees(Device, [](const CallEdge &E) {
    return E.To->Declared != Side::Host || E.To->Creator;
  });
  for (const Body *B : Device)
    writable(*B).OnDevice = true;
}

} // namespace cusym
