// Links bodies to each other and works out which side runs each of them.
#include "analysis/Attributes.h"
#include "analysis/DeadCode.h"
#include "analysis/LibraryModel.h"
#include "cusym/CodeIndex.h"
#include "clang/AST/ASTContext.h"
#include "clang/AST/Attr.h"
#include "clang/AST/DeclTemplate.h"

using namespace clang;

namespace cusym {

/// The functions that calling the value of \p Argument would run.
static SmallVector<const FunctionDecl *, 2> callTargets(const Node &Argument) {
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

  auto Mention = [&](const Node &At, const Decl *Target) -> Body * {
    Body *To = Target ? BodyOf.lookup(Target->getCanonicalDecl()) : nullptr;
    if (To)
      BodyOf.lookup(At.In->Owner->getCanonicalDecl())
          ->Mentions.push_back({&At, To});
    return To;
  };
  for (const Node &N : Nodes) {
    if (const auto *Ref = N.as<DeclRefExpr>())
      Mention(N, Ref->getDecl());
    // An aggregate is made without a call, but is destroyed like any object.
    if (const CXXRecordDecl *Class =
            N.is<InitListExpr>() ? N.type()->getAsCXXRecordDecl() : nullptr;
        Class && Class->hasDefinition())
      Mention(N, Class->getDestructor());
    const std::optional<Call> C = Call::at(N);
    if (!C || !C->Callee)
      continue;
    if (isLibrary(*C->Callee))
      for (const CXXMethodDecl *Method : elementFunctions(*C))
        Mention(N, Method);
    if (Body *Callee = Mention(N, C->Callee))
      Callee->Callers.push_back(&N);
    if (const auto *Constructor = dyn_cast<CXXConstructorDecl>(C->Callee))
      Mention(N, Constructor->getParent()->getDestructor());
    for (const FunctionDecl *Overrider :
         Overriders.lookup(C->Callee->getCanonicalDecl()))
      Mention(N, Overrider);
    if (!isLibrary(*C->Callee) && !N.is<CUDAKernelCallExpr>())
      continue;
    for (const Node *Argument : C->Args)
      for (const FunctionDecl *Target : callTargets(*Argument)) {
        Body *Functor = Mention(N, Target);
        // Clang runs an unmarked lambda on the device when asked to.
        if (Functor && Functor->Creator && Functor->Declared == Side::Host &&
            mayLaunch(*C))
          Functor->Declared = Side::Both;
      }
  }
  for (const Body &B : Bodies)
    if (B.Creator)
      Mention(*B.Creator, B.Owner);
}

/// Whether host code at \p At, which mentions \p Target, runs it on the host.
static bool runsOnHost(const Node &At, const Body &Target,
                       const CodeIndex &Index) {
  if (isCompileTime(At) ||
      (Target.Declared == Side::Both && isSwitchedOff(At, Index)))
    return false;
  if (At.is<LambdaExpr>())
    return At.In->Declared == Side::Both &&
           !hasWritten<CUDADeviceAttr>(*Target.Owner);
  if (Target.Declared == Side::Host ||
      isa<CXXConstructorDecl, CXXDestructorDecl>(Target.Owner))
    return true;
  const std::optional<Call> C = Call::at(At);
  if (!C)
    return false;
  if (Index.bodyOf(C->Callee) == &Target)
    return true;
  if (isLibrary(*C->Callee))
    return callsFunctorsOnHost(*C);
  const auto *Member = At.as<CXXMemberCallExpr>();
  return Member && Index.bodyOf(Member->getMethodDecl()->getDevirtualizedMethod(
                       Member->getImplicitObjectArgument(), false)) == &Target;
}

void CodeIndex::markHostCode() {
  std::vector<const Body *> Work;
  for (Body &B : Bodies) {
    if (B.Creator && B.Declared == Side::Host && B.OnDevice)
      B.Declared = Side::Both;
    // An instantiation may exist only for a call that never happens. With no
    // call in sight, a library makes it.
    const bool NeedsCall =
        B.isInstantiation() && !B.Creator &&
        (!B.Callers.empty() ||
         NamedInDeadCode.contains(B.Owner->getCanonicalDecl()));
    if (B.Declared == Side::Host && !NeedsCall &&
        !DevicePassOnly.contains(&B)) {
      B.OnHost = true;
      Work.push_back(&B);
    }
  }
  // Breadth first, so that a note shows the shortest way from host code.
  for (size_t I = 0; I < Work.size(); ++I)
    for (const auto &[At, Target] : Work[I]->Mentions) {
      if (Target->OnHost || Target->Declared == Side::Device ||
          DevicePassOnly.contains(Target) || !runsOnHost(*At, *Target, *this))
        continue;
      Body &Reached = *BodyOf.lookup(Target->Owner->getCanonicalDecl());
      Reached.OnHost = true;
      Reached.HostCall = Reached.Declared == Side::Both ? At : nullptr;
      Work.push_back(&Reached);
    }
}

void CodeIndex::markLiveCode() {
  auto Spread = [&](bool Body::*Mark, auto IsRoot, auto Follows) {
    std::vector<const Body *> Work;
    for (Body &B : Bodies) {
      B.*Mark = IsRoot(B);
      if (B.*Mark)
        Work.push_back(&B);
    }
    while (!Work.empty()) {
      const Body *From = Work.back();
      Work.pop_back();
      for (const auto &[At, Target] : From->Mentions)
        if (!(Target->*Mark) && Follows(*Target)) {
          BodyOf.lookup(Target->Owner->getCanonicalDecl())->*Mark = true;
          Work.push_back(Target);
        }
    }
  };
  Spread(
      &Body::Live,
      [&](const Body &B) {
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
               !isDiscardableGVALinkage(Ctx.GetGVALinkageForFunction(Function));
      },
      [](const Body &) { return true; });
  Spread(
      &Body::OnDevice,
      [](const Body &B) { return B.Live && B.Declared == Side::Device; },
      [](const Body &B) { return B.Declared != Side::Host || B.Creator; });
}

} // namespace cusym
