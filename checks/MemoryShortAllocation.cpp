// cuda-memory-short-allocation: a copy is larger than its device memory, as it
// is if the allocation counts elements and not bytes.
#include "checks/Paths.h"
#include "clang/AST/ASTContext.h"

using namespace clang;

namespace cusym {
namespace {

struct OversizedCopy {
  Step Copy;
  const Node *Allocation;
  /// In bytes, or as multiples of one unknown number if they are relative.
  int64_t Allocated, Copied;
  bool IsRelative;
  /// Whether the other side shows that the copy has the size that is meant.
  bool IsCureSure;
};

class MemoryShortAllocation : public PathCheck {
public:
  using PathCheck::PathCheck;

private:
  void onCopy(const Copy &Event) override {
    const bool OverrunsTarget = checkSide(Event, Event.To, Event.From);
    if (!checkSide(Event, Event.From, Event.To) && !OverrunsTarget)
      OnceRight.insert(Event.C.At);
  }
  void onEnd() override;
  bool checkSide(const Copy &Event, const Value &Own, const Value &Other);

  /// By the allocation.
  llvm::MapVector<const Node *, OversizedCopy> Faults;
  /// The calls that were right, or may have been, at least once.
  llvm::DenseSet<const Node *> OnceRight;
};

} // namespace

static Proposal addSizeOf(const OversizedCopy &What, const Survey &S) {
  const Call Allocation = Call::at(*What.Allocation).value_or(Call());
  const Node *Count = Allocation.arg(Role::Count),
             *Slot = Allocation.arg(Role::Result);
  const Node *Pointer = Slot ? Slot->core().operandOf(UO_AddrOf) : nullptr;
  const std::optional<int64_t> Stride =
      Pointer ? sizeOf(Pointer->type()->getPointeeType(), S.Ctx) : std::nullopt;
  if (!Count || !Pointer || !Stride ||
      What.Copied != What.Allocated * *Stride ||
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
  if (!What.IsCureSure || What.Allocation->In != What.Copy.At->In)
    P.Assumes = "the allocation is always given a number of elements";
  return P;
}

/// Returns whether the memory at \p Own is too small.
bool MemoryShortAllocation::checkSide(const Copy &Event, const Value &Own,
                                      const Value &Other) {
  const Block &Memory = S.block(Own.block()),
              &Opposite = S.block(Other.block());
  const Value &Count = Event.Count, &Size = Memory.Size;
  const bool IsRelative = Count.Id != 0;
  if (S.regionOf(Own.block()) != Region::Device || !S.isSure(Own.block()) ||
      Opposite.Where == Region::Shadow || Own.offset() < 0 ||
      !Count.isNumber() || !Size.isNumber() || Count.Id != Size.Id ||
      Size.Number <= 0 || Count.Number == 0 ||
      Count.Number <= Size.Number - (IsRelative ? 0 : Own.Number))
    return false;
  if (!isMeantToFail(*Event.C.At, F))
    Faults.insert({Memory.Origin,
                   {S.stepAt(*Event.C.At), Memory.Origin, Size.Number,
                    Count.Number, IsRelative,
                    Own.Number == 0 && Other.offset() == 0 &&
                        Opposite.Size.isSame(Count)}});
  return true;
}

void MemoryShortAllocation::onEnd() {
  for (OversizedCopy &What : llvm::make_second_range(Faults)) {
    // The same text may serve calls that are right.
    What.IsCureSure &= !OnceRight.contains(What.Copy.At);
    const std::string Sizes =
        What.IsRelative ? "more bytes than its device memory has"
                        : bytes(What.Copied) + ", but its device memory has " +
                              std::to_string(What.Allocated);
    Report &Made = reportAt(*What.Copy.At, nullptr,
                            nameOf(What.Copy) + " is given " + Sizes +
                                "; the call fails with cudaErrorInvalidValue");
    noteOrigin(noteCalls(Made, What.Copy), What.Allocation)
        .fix([&](const Survey &Code) { return addSizeOf(What, Code); });
  }
}

void checkMemoryShortAllocation(Simulation &S, Reporter &R) {
  S.subscribe(std::make_unique<MemoryShortAllocation>(S, R));
}

std::vector<Fault> findMemoryShortAllocation(const LinkedProgram &Program,
                                             FileId File) {
  return faultsOfUses(
      Program, File,
      [&](const program::Routine &In,
          const summary::PointerUse &Use) -> std::optional<Fault> {
        const summary::Size &Count = Use.Bytes;
        // Variables may change, so only the lack of a sizeof shows them short.
        const std::optional<program::Provenance> Memory =
            Count.Factor
                ? Program.pointers().leadsOnlyTo(
                      In, Use.Pointer, Use.Under,
                      [&](const summary::Origin &Each) {
                        const summary::Size &Room = Each.Bytes;
                        return Each.Where == Region::Device && Room.Factor &&
                               Room.Terms == Count.Terms &&
                               Room.Factor < Count.Factor &&
                               (Room.Terms.empty() || !Room.HasSizeOf);
                      })
                : std::nullopt;
        if (!Memory)
          return std::nullopt;
        return Fault{Use.CallNode,
                     Use.Callee + " is given " +
                         (Count.Terms.empty()
                              ? bytes(Count.Factor) +
                                    ", but its device memory has " +
                                    std::to_string(Memory->Is->Bytes.Factor)
                              : "more bytes than its device memory has") +
                         "; the call fails with cudaErrorInvalidValue",
                     0, "make the allocation larger, or the copy smaller"}
            .noteOrigin(Program, *Memory);
      });
}

} // namespace cusym
