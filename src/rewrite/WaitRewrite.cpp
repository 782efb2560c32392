// A copy first waits for the work in other streams that it would overtake.
#include "rewrite/Place.h"
#include "rewrite/Rewrite.h"

using namespace clang;

namespace cusym {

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
      llvm::all_of(S.Index.references(Stream), [&](const Node *Ref) {
        const Node *Argument = Ref;
        while (Argument->Parent->is<CastExpr>())
          Argument = Argument->Parent;
        const std::optional<Call> C = Call::taking(*Argument);
        return Ref->First < Work->Stream->First || Ref->First > U.Ref->First ||
               (C && C->roleOf(*Argument) == Role::Stream);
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

} // namespace cusym
