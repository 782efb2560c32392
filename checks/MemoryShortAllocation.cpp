// cuda-memory-short-allocation: a copy is larger than its device memory, as it
// is if the allocation counts elements and not bytes.
#include "checks/Paths.h"
#include "clang/AST/ASTContext.h"

using namespace clang;

namespace cusym {

static Proposal addSizeOf(const Incident &What, const Survey &S) {
  const Call Allocation = Call::at(*What.Cause).value_or(Call());
  const Node *Count = Allocation.arg(Role::Count),
             *Slot = Allocation.arg(Role::Result);
  const Node *Pointer = Slot ? Slot->core().operandOf(UO_AddrOf) : nullptr;
  const std::optional<int64_t> Stride =
      Pointer ? sizeOf(Pointer->type()->getPointeeType(), S.Ctx) : std::nullopt;
  if (!Count || !Pointer || !Stride || What.Second != What.First * *Stride ||
      Pointer->expr()->HasSideEffects(S.Ctx) ||
      definingValue(*Count, S.Known).any([](const Node &N) {
        return N.is<UnaryExprOrTypeTraitExpr>();
      }))
    return Proposal::refuse("make the allocation larger, or the copy smaller");
  Proposal P = changeArgument(
      *Count, "multiply the allocation by the size of an element",
      [=](Editor &E) {
        E.replace(*Count, E.operand(*Count) + " * sizeof(*" +
                              E.operand(*Pointer) + ")");
      });
  if (!What.IsCureSure || What.Cause->In != What.Now.At->In)
    P.Assumes = "the allocation is always given a number of elements";
  return P;
}

void checkMemoryShortAllocation(const Simulation &S, Reporter &R) {
  llvm::SmallPtrSet<const Node *, 4> Reported;
  for (const Incident &What : S.incidents()) {
    if (What.Kind != Incident::SmallAllocation ||
        !Reported.insert(What.Cause).second)
      continue;
    const std::string Sizes =
        What.IsRelative ? "more bytes than its device memory has"
                        : bytes(What.Second) + ", but its device memory has " +
                              std::to_string(What.First);
    noteOrigin(
        noteCalls(reportAt(*What.Now.At, What,
                           nameOf(What.Now) + " is given " + Sizes +
                               "; the call fails with cudaErrorInvalidValue",
                           R),
                  What.Now),
        What)
        .fix([&](const Survey &Code) { return addSizeOf(What, Code); });
  }
}

} // namespace cusym
