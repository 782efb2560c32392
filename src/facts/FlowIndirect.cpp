// Follows a value into the functions that a call runs without naming them.
#include "facts/Tracer.h"

using namespace clang;

namespace cusym {

bool Tracer::enterTargets(const State &S, const Call &C) {
  const SmallVector<Call, 2> Targets = Index.targetsOf(C);
  if (Targets.empty() || (S.At == C.Object && !C.isDispatched()))
    return false;
  for (const Call &Each : Targets)
    if (const Body *Callee = Index.bodyOf(Each.Callee); Callee->OnHost)
      hand(S.mixed(), Each, *Callee, /*IsCopied=*/false);
  endInOtherTargets(S);
  return true;
}

/// Any other target takes the same kind of pointer, unless that is a handle.
void Tracer::endInOtherTargets(const State &S) {
  end(S, unknownUse(S.At->type()) == Sink::UnknownHandle ? Sink::UnknownHandle
                                                         : Sink::Untracked);
}

bool Tracer::enterForwarded(const State &S, const Call &C) {
  const SmallVector<Call, 2> Targets = Index.forwardedBy(C);
  bool IsTaken = false;
  for (const Call &Each : Targets) {
    const Body *Callee = Index.bodyOf(Each.Callee);
    if (!Callee || !Callee->OnHost ||
        (Each.indexOf(*S.At) < 0 && S.At != Each.Object))
      continue;
    // A thread gets copies of its arguments, and outlives the statement.
    const bool IsThread = C.startsThread();
    if (IsThread && (!S.R.empty() || S.At->type()->isArrayType()))
      end(S, Sink::Untracked);
    hand(S.mixed(Targets.size() > 1), Each, *Callee, IsThread);
    IsTaken = true;
  }
  return IsTaken;
}

/// Enters \p Callee, after the conversion that the text of \p C does not show.
void Tracer::hand(const State &S, const Call &C, const Body &Callee,
                  bool IsCopied) {
  const int Position = C.indexOf(*S.At);
  if (Position < 0)
    return S.R.empty() && IsCopied ? end(S, Sink::LibraryRead)
                                   : enter(S, C, Callee);
  const QualType Given = S.At->type(),
                 Wanted = C.Callee->getParamDecl(Position)->getType();
  const QualType Bare = Wanted.getNonReferenceType();
  State Inside = S;
  if (Given->isArrayType() && S.R.empty() && Bare->isPointerType()) {
    Inside = S.behind({Selector::Deref});
  } else if (isPointerLike(Given) && !isPointerLike(Bare)) {
    Inside = S.with(S.R.rest());
    IsCopied = false;
  } else if (Bare->isRecordType() &&
             Bare->getAsRecordDecl() != Given->getAsRecordDecl()) {
    return end(S, Sink::Unknown);
  }
  if (Inside.R.empty() && (IsCopied || !Wanted->isReferenceType()))
    end(S, Sink::LibraryRead);
  else
    enter(Inside, C, Callee);
}

/// Goes on after the library call \p C, whose callee the value has left.
void Tracer::resumeInLibrary(const State &S, const Call &C,
                             const Decl *Through) {
  const bool IsElement = isa_and_nonnull<CXXConstructorDecl>(Through);
  if (!Through && (C.isOperator(OO_Call) ||
                   (C.has(Trait::Invokes) && !C.has(Trait::StartsThread))))
    return reach(S);
  if (IsElement && hasTrait(C.At->type(), Trait::SmartPointer) && !C.Object) {
    Result.Escapes = true;
    reach(S);
  } else if (IsElement && C.isOnSequence() && C.has(Trait::Appends)) {
    store(S.with(S.R.rest()).behind({Selector::Element}), *C.Object);
  } else {
    return end(S, Sink::Unknown);
  }
  destroy(S, *cast<CXXConstructorDecl>(Through)->getParent());
}

/// Follows a member that \p From leaves set into the methods of its class that
/// no call in sight leads to either.
void Tracer::enterOtherMethods(const State &S, const Body &From) {
  const auto *Own = dyn_cast<CXXMethodDecl>(From.Owner);
  for (const Body &B : Index.bodies())
    if (const auto *Other = dyn_cast<CXXMethodDecl>(B.Owner);
        Own && Other && &B != &From && Other->isInstance() &&
        Other->getParent() == Own->getParent() &&
        !isa<CXXConstructorDecl>(Other) && F.execution().isEntryPoint(B) &&
        B.Live) {
      end(S, Sink::Untracked);
      assign({B.Roots.front(), S.R, &F.execution().general(B), nullptr,
              std::nullopt, true},
             *Other, nullptr);
    }
}

} // namespace cusym
