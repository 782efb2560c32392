// A call to the runtime may change errno, which the program may be about to
// read.
#include "rewrite/Guard.h"

using namespace clang;

namespace cusym {

bool readsErrno(const Node &N) {
  const std::optional<Call> C = Call::at(N);
  return C && C->has(Trait::ReadsErrno) &&
         !(N.Parent && N.Parent->operandOf(UO_Deref) &&
           accessTo(*N.Parent).Kind == Access::Store);
}

/// Whether errno is read from the position \p Start of \p B on, before a call
/// that is not in \p Own.
/// \p Depth says how far to look into callees and, if there is \p Own, into
/// callers.
static bool isErrnoReadFrom(const Body &B, unsigned Start, const Node *Own,
                            int Depth, const Survey &S) {
  const ControlFlow &Order = S.Known.execution().general(B).flow();
  llvm::DenseSet<unsigned> Seen;
  for (SmallVector<unsigned> Open{Start}; !Open.empty();) {
    const unsigned At = Open.pop_back_val();
    const Node *Step = Order.step(At);
    if (!Seen.insert(At).second)
      continue;
    if (Step && readsErrno(*Step))
      return true;
    // Any call may change errno, so the program does not rely on it after one.
    if (const std::optional<Call> C =
            Step && Step->is<CallExpr>() && !(Own && Own->contains(*Step))
                ? Call::at(*Step)
                : std::nullopt) {
      if (const Body *Callee = Depth ? S.Index.calleeOf(*C) : nullptr;
          Callee && isErrnoReadFrom(*Callee, 0, nullptr, Depth - 1, S))
        return true;
      continue;
    }
    const ControlFlow::Block &Block = Order.blocks()[Order.blockAt(At)];
    if (At < Block.Steps.Last)
      Open.push_back(At + 1);
    else
      for (const ControlFlow::Edge &E : Block.Edges)
        Open.push_back(Order.blocks()[E.To].Steps.First);
  }
  return Own && Depth &&
         Seen.contains(Order.blocks()[Order.exit()].Steps.First) &&
         llvm::any_of(B.callers(), [&](const Call &C) {
           return isErrnoReadFrom(
               *C.At->In,
               S.Known.execution().general(*C.At->In).flow().position(*C.At),
               C.At, Depth - 1, S);
         });
}

bool isErrnoReadAfter(const Node &N, const Survey &S) {
  const Node *Statement = &N;
  while (Statement->parentAs<Expr>())
    Statement = Statement->Parent;
  const ControlFlow &Order = S.Known.execution().general(*N.In).flow();
  unsigned Start = ~0U;
  Statement->each([&](const Node &Part) {
    Start = Order.isStep(Part) ? std::min(Start, Order.position(Part)) : Start;
  });
  return Start != ~0U &&
         isErrnoReadFrom(*N.In, Start, Statement, /*Depth=*/2, S);
}

} // namespace cusym
