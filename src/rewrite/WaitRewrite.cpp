// The host waits for work in a stream that it would otherwise overtake.
#include "rewrite/Place.h"
#include "rewrite/Rewrite.h"

using namespace clang;

namespace cusym {

/// Whether a stream may have been destroyed by the time of \p At.
static bool mayBeGone(const Node &At, const Survey &S) {
  return llvm::any_of(S.Index.runtimeCalls(), [&](const Call &C) {
    return C.performs(Operation::Destroy) && C.arg(Role::Stream) &&
           (C.At->In != At.In || C.At->First < At.First || isInLoop(*C.At));
  });
}

Proposal waitBefore(const Node &Later, const VarDecl *Stream,
                    ArrayRef<const Node *> Sites, const Survey &S) {
  auto Queues = [&](const Node &N) {
    return llvm::any_of(Sites, [&](const Node *Site) {
      return N.contains(*Site) && !Site->contains(Later);
    });
  };
  const Node *Anchor = anchorAround(Later, S.Src);
  // One wait serves a whole loop that queues nothing.
  for (const Node *N = Anchor; N; N = N->Parent)
    if (N->isRepeated() && isAnchor(*N->Parent, S.Src) &&
        !S.Code.reachesDevice(*N->Parent))
      Anchor = N->Parent;
  if (!Anchor || Queues(*Anchor))
    return Proposal::refuse(
        "there is no place for a wait between the two; split the statement");
  const Node *Declared = Stream ? S.Index.declaration(Stream) : nullptr;
  if (Stream &&
      ((Declared && Anchor->contains(*Declared)) || mayBeGone(*Anchor, S)))
    Stream = nullptr;
  auto Apply = [=](Editor &E) {
    const bool IsNamed =
        Stream &&
        (Stream->isLocalVarDeclOrParm()
             ? !E.names().isAmbiguous(Stream->getName(), *Anchor)
             : E.names().variableName(*Stream, *Anchor) == Stream->getName());
    E.hostOnly(*Anchor, *Anchor);
    E.putFirst(*Anchor,
               E.checked(IsNamed ? callText(Operation::Wait,
                                            {Stream->getName()}, Timing::Queued)
                                 : callText(Operation::Wait, {}),
                         *Anchor));
  };
  // It comes before all else that is done to the statement.
  const Span Start = S.Src.expansion(Anchor->S->getBeginLoc());
  return {
      {{Rewrite::Wait, Anchor, Apply, 0, true, Span{Start.Begin, Start.Begin}}},
      Stream ? "wait for the stream first" : "wait for the device first",
      "the work in other streams can finish without the host"};
}

} // namespace cusym
