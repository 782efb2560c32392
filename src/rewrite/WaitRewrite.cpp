// The host waits for work in a stream that it would otherwise overtake.
#include "rewrite/Place.h"
#include "rewrite/Rewrite.h"

using namespace clang;

namespace cusym {

/// Whether the name of \p Var means something else just before \p At.
static bool isHidden(const VarDecl &Var, const Node &At) {
  return At.In->any([&](const Node &N) {
    const auto *Declares = N.as<DeclStmt>();
    return Declares && N.Parent && N.Parent->contains(At) &&
           N.First < At.First &&
           llvm::any_of(
               Declares->decls(),
               [&](const Decl *D) {
                 const auto *Bindings = dyn_cast<DecompositionDecl>(D);
                 auto Hides = [&](const Decl *Each) {
                   const auto *Named = dyn_cast<NamedDecl>(Each);
                   return Named && Named != &Var &&
                          Named->getDeclName() == Var.getDeclName() &&
                          Var.getASTContext()
                              .getSourceManager()
                              .isBeforeInTranslationUnit(Var.getLocation(),
                                                         Named->getLocation());
                 };
                 return Bindings ? llvm::any_of(Bindings->bindings(), Hides)
                                 : Hides(D);
               });
  });
}

void addWait(Proposal &P, const Use &U, const Survey &S) {
  constexpr llvm::StringLiteral Finished =
      "the kernels in other streams that use the variable have finished";
  auto Queues = [&](const Node &N) { return S.Others.queues(N); };
  if (accessesAtOnce(U) && !U.Ends.Extent->is<Expr>() &&
      U.Ends.Extent->any([&](const Node &N) {
        return Queues(N) && N.First > U.Ref->First &&
               N.First < U.Ends.LastStep->First;
      }))
    P.Assumes = Finished;
  const std::optional<Concurrency::Unfinished> Work = S.Others.overtakenAt(U);
  if (!Work)
    return;
  const Node *First = U.Ref;
  for (const Rewrite &R : P.Rewrites)
    First = R.At->First < First->First ? R.At : First;
  const Node *Anchor = anchorAround(*First, S.Src);
  // The wait goes before the statement, so the work must not begin within it.
  bool Repeats = false;
  for (const Node *N = U.Ref; Anchor && N && N != Anchor; N = N->Parent)
    Repeats |= N->isRepeated();
  if (!Anchor || Anchor->any([&](const Node &N) {
        return Queues(N) && (Repeats || N.Last < U.Ref->First);
      })) {
    P.Assumes = Finished;
    return;
  }
  // The stream's name serves if it is a local that nothing has destroyed or
  // changed.
  const VarDecl *Stream =
      Work->Stream ? Work->Stream->core().variable() : nullptr;
  const Node *Declared = Stream ? S.Index.declaration(Stream) : nullptr;
  const bool IsNamed =
      Stream && Stream->hasLocalStorage() &&
      (!Declared || Declared->Parent->contains(*Anchor)) &&
      !isHidden(*Stream, *Anchor) &&
      llvm::all_of(S.Index.references(Stream), [&](const Node *Ref) {
        const Node *Argument = Ref;
        while (Argument->Parent->is<CastExpr>())
          Argument = Argument->Parent;
        const std::optional<Call> C = Call::taking(*Argument);
        return Ref->First < Work->Stream->First || Ref->First > U.Ref->First ||
               (C && C->roleOf(*Argument) == Role::Stream &&
                !C->performs(Operation::Destroy));
      });
  const std::string Text =
      IsNamed ? callText(Operation::Wait, {Stream->getName()}, Timing::Queued)
              : callText(Operation::Wait, {});
  P.Rewrites.push_back({Rewrite::Wait, U.Ref, [Anchor, Text](Editor &E) {
                          E.hostOnly(*Anchor, *Anchor);
                          E.putFirst(*Anchor,
                                     E.checked(Text, *Anchor, {Anchor}));
                        }});
}

static constexpr llvm::StringLiteral NoRoom =
    "there is no place for a wait between the two; split the statement";

Proposal waitBefore(const Node &Later, const VarDecl *Stream,
                    ArrayRef<const Node *> Sites, const Survey &S) {
  const Node *Declared = Stream ? S.Index.declaration(Stream) : nullptr;
  auto IsTooWide = [&](const Node &N) {
    return (Declared && N.contains(*Declared)) ||
           llvm::any_of(Sites,
                        [&](const Node *Site) { return N.contains(*Site); });
  };
  const Node *Anchor = anchorAround(Later, S.Src);
  // One wait serves a whole loop that queues nothing.
  for (const Node *N = Anchor; N && N->Parent && !IsTooWide(*N->Parent);
       N = N->Parent)
    if (N->isRepeated() && isAnchor(*N->Parent, S.Src) &&
        !N->Parent->any(
            [&](const Node &Part) { return S.Code.reachesDevice(Part); }))
      Anchor = N->Parent;
  if (!Anchor || (Declared && Anchor->contains(*Declared)) ||
      (Stream && isHidden(*Stream, *Anchor)) ||
      llvm::any_of(Sites, [&](const Node *Site) {
        return Anchor->contains(*Site) && !Site->contains(Later);
      }))
    return Proposal::refuse(NoRoom);
  const std::string Text =
      Stream ? callText(Operation::Wait, {Stream->getName()}, Timing::Queued)
             : callText(Operation::Wait, {});
  return {{{Rewrite::Wait, Anchor,
            [=](Editor &E) {
              E.hostOnly(*Anchor, *Anchor);
              E.putFirst(*Anchor, E.checked(Text, *Anchor, {Anchor}));
            },
            0, true, S.Src.statement(*Anchor)}},
          Stream ? "wait for the stream first" : "wait for the device first",
          false,
          S.Forbidden.assumptionIn(*Later.In).str()};
}

Proposal waitAfter(const Node &Copy, const Survey &S) {
  const Node *Stream = Call::at(Copy).value_or(Call()).arg(Role::Stream);
  const Node *Anchor = anchorAround(Copy, S.Src);
  bool IsSkipped = !Anchor || Anchor->is<ReturnStmt>() ||
                   (Anchor->is<IfStmt, SwitchStmt>() &&
                    !Anchor->S->getBeginLoc().isMacroID());
  for (const Node *N = &Copy; !IsSkipped && N != Anchor; N = N->Parent)
    IsSkipped = N->isRepeated();
  if (IsSkipped || (Stream && Stream->expr()->HasSideEffects(
                                  S.Ctx, /*IncludePossibleEffects=*/false)))
    return Proposal::refuse(NoRoom);
  auto Apply = [=](Editor &E) {
    const std::string Name =
        Stream && !Stream->is<CXXDefaultArgExpr>() ? E.text(*Stream) : "0";
    E.hostOnly(*Anchor, *Anchor);
    E.putAfter(*Anchor,
               {E.checked(callText(Operation::Wait, {Name}, Timing::Queued),
                          *Anchor, {Anchor})});
  };
  Proposal P{
      {{Rewrite::Wait, Anchor, Apply, 0, true, S.Src.statement(*Anchor)}},
      "wait for the copy",
      false,
      S.Forbidden.assumptionIn(*Copy.In).str()};
  if (Stream && Stream->any([&](const Node &N) {
        const std::optional<Call> C = Call::at(N);
        return C && !(C->Callee && isLibrary(*C->Callee));
      }))
    P.Assumes = "the function gives the same stream each time";
  return P;
}

} // namespace cusym
