// cuda-symbol-copy-direction: a symbol copy has an impossible kind, or its kind
// where the offset belongs.
#include "checks/Check.h"
#include "cusym/facts/HostBuffer.h"

using namespace clang;

namespace cusym {

/// \p P, which trusts the function of \p SC over the kind \p Given. Only a
/// buffer that is const shows which of the two is right.
static Proposal trusting(const SymbolCall &SC, std::optional<CopyKind> Given,
                         const Proposal &P) {
  const QualType Type = SC.Buffer->core().type();
  const bool IsConst = (Type->isPointerType() ? Type->getPointeeType() : Type)
                           .isConstQualified();
  const CopyKind Opposite =
      SC.isUpload() ? CopyKind::DeviceToHost : CopyKind::HostToDevice;
  return Given == Opposite && !IsConst
             ? assuming(
                   "the function has the right direction, and not the kind", P)
             : P;
}

static Proposal correctKind(const SymbolCall &SC, const Node &Kind) {
  if (!Kind.core().is<DeclRefExpr>() || Kind.core().variable())
    return Proposal::refuse(
        "give the variable that holds the kind the right direction");
  return changeArgument(
      Kind, "use the direction of the function", [&](Editor &E) {
        E.replace(Kind, E.inOwnWords(nameOf(SC.usualKind()), Kind));
      });
}

static Proposal insertOffset(const SymbolCall &SC, const Node &Kind) {
  if (!SC.C.arg(Role::Kind)->is<CXXDefaultArgExpr>())
    return Proposal::refuse("the offset comes before the kind; exchange them");
  return changeArgument(
      Kind, "pass an offset of 0 before the kind", [&](Editor &E) {
        const bool IsHostCopy =
            asCopyKind(SC.Offset) == CopyKind::HostToDevice ||
            asCopyKind(SC.Offset) == CopyKind::DeviceToHost;
        E.replace(Kind, "0, " + (IsHostCopy ? E.inOwnWords(
                                                  nameOf(SC.usualKind()), Kind)
                                            : E.text(Kind)));
      });
}

static bool isPageableMemory(const Node &Pointer, const Facts &F) {
  const std::optional<HostBuffer> Buffer = bufferAt(Pointer, F);
  return Buffer && Buffer->Room != 0 &&
         F.spaceOf(*Buffer->Var) == MemorySpace::Host &&
         !mayBePinned(*Buffer, F) &&
         // With "&devicePointer" it is the buffer that is wrong.
         !Pointer.core()
              .type()
              ->getPointeeOrArrayElementType()
              ->isPointerType();
}

static void checkCopy(const SymbolCall &SC, const Facts &F, Reporter &R) {
  const Node &Offset = *SC.C.arg(Role::Offset), &Kind = *SC.C.arg(Role::Kind);
  auto IsGiven = [&](StringRef What) {
    return calleeOf(SC.C) + " is given " + What.str() +
           (SC.Var ? " for " + described(*SC.Var, F) : "");
  };
  if (isCopyKind(Offset.core().type()) && SC.Offset != 0) {
    R.report(Offset, SC.Var,
             IsGiven("a copy kind as its offset") + "; the copy starts " +
                 (SC.Offset ? bytes(*SC.Offset) : "too far") +
                 " into the variable, or fails if it then does not fit")
        .about(*SC.C.At, Rank::WrongPlace)
        .fix([&](const Survey &) {
          return trusting(SC, asCopyKind(SC.Offset), insertOffset(SC, Offset));
        });
    return;
  }
  const std::optional<CopyKind> Given = copyKind(SC.C, F);
  if (!Given || Given == SC.usualKind() || Given == CopyKind::Default)
    return;
  const bool IsPossible = Given == CopyKind::DeviceToDevice;
  if (!IsPossible || isPageableMemory(*SC.Buffer, F))
    R.report(
         Kind, SC.Var,
         IsGiven(nameOf(*Given)) +
             (IsPossible
                  ? ", but the buffer is in host memory; the call fails "
                    "with cudaErrorInvalidValue"
                  : "; the call fails with cudaErrorInvalidMemcpyDirection"))
        .fix([&, Given](const Survey &) {
          return trusting(SC, Given, correctKind(SC, Kind));
        });
}

void checkCopyDirection(const Facts &F, Reporter &R) {
  for (const SymbolCall &SC : F.symbolCalls())
    if (SC.Api && SC.isCopy())
      checkCopy(SC, F, R);
}

} // namespace cusym
