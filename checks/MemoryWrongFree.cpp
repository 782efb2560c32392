// cuda-memory-wrong-free: memory goes to a function that cannot free it.
#include "checks/Paths.h"
#include "rewrite/Place.h"

using namespace clang;

namespace cusym {
namespace {

struct WrongFree {
  Step Did;
  const Node *Argument, *Origin;
  simulation::BlockId Memory;
  /// What the memory is, and what the function is for.
  Region Where, Accepts;
  const Body *Entry;
  /// Whether the program is seen to expect the failure.
  bool IsExpected = false;
  /// Whether nothing else frees the memory, and the call is never right.
  bool IsCureSure = false;
};

class MemoryWrongFree : public PathCheck {
public:
  using PathCheck::PathCheck;

private:
  void onFree(const Free &Event) override;
  void onEnd() override;

  llvm::MapVector<const Node *, WrongFree> Faults;
  /// The calls that were right, or may have been, at least once.
  llvm::DenseSet<const Node *> OnceRight;
  llvm::DenseSet<BlockId> RightlyFreed;
};

} // namespace

static Proposal freeRightly(const WrongFree &What, const Survey &S) {
  const Node &Old = *What.Did.At;
  if (What.Where == Region::Variable || What.Where == Region::Container)
    return Proposal::refuse("this memory needs no freeing; remove the call");
  // An error check around the old call goes with it.
  const Node *Statement = anchorAround(Old, S.Src);
  const std::optional<Span> Whole = Statement ? S.Src.statement(*Statement)
                                              : std::nullopt,
                            Own = S.Src.span(Old);
  const bool IsAlone =
      Whole && Own &&
      (&Old.outer() == Statement ||
       (S.Src.text({Whole->Begin, Own->Begin}).count('(') == 1 &&
        S.Src.text({Own->End, Whole->End}).trim(" \t);").empty() &&
        Statement->S->getBeginLoc().isMacroID()));
  const auto *Delete = Old.as<CXXDeleteExpr>();
  if (!IsAlone || What.Argument == &Old ||
      (Delete && Delete->getDestroyedType().isDestructedType()))
    return Proposal::refuse(
        "free it with the function that goes with its allocation");
  const bool IsOfRuntime = !isPageable(What.Where);
  auto Apply = [=, &What](Editor &E) {
    const auto *New = What.Origin->as<CXXNewExpr>();
    const Node &Pointer = What.Argument->core();
    const std::string Text = E.text(Pointer);
    if (IsOfRuntime)
      E.replace(*Whole, E.checked(callText(What.Where == Region::Pinned
                                               ? Operation::FreePinned
                                               : Operation::Free,
                                           {Text}),
                                  *Statement));
    else if (New && !Pointer.type()->isVoidPointerType())
      E.replace(*Whole, (New->isArray() ? "delete[] " : "delete ") +
                            E.operand(Pointer) + ";");
    else if (!New && !Pointer.type()->getPointeeType().hasQualifiers())
      E.replace(*Whole, "free(" + Text + ");");
    else
      E.refuse("free it with the function that goes with its allocation");
  };
  Proposal P{{{Rewrite::Copy, Statement, Apply, 0, IsOfRuntime, Whole}},
             "use the function that goes with the allocation"};
  // A call that only fails leaves the memory good, and the program may use it.
  if (!What.IsCureSure || What.Origin->In != Old.In ||
      !isPageable(What.Accepts))
    P.Assumes = "this pointer is the one meant, always has such memory, and is "
                "not used again";
  return P;
}

void MemoryWrongFree::onFree(const Free &Event) {
  const BlockId Id = Event.Pointer.block();
  if (Event.Fails && S.isSure(Id)) {
    Faults.insert({&Event.At,
                   {S.stepAt(Event.At), &Event.Argument, S.block(Id).Origin, Id,
                    S.regionOf(Id), Event.Accepts, &S.entry()}});
    return;
  }
  OnceRight.insert(&Event.At);
  if (Event.Fails || S.block(Id).Initial)
    return;
  RightlyFreed.insert(Id);
  // A program may try one function, and take the other if that fails.
  for (WrongFree &Each : llvm::make_second_range(Faults))
    Each.IsExpected |=
        Each.Memory == Id && !S.isSure(Id) && Each.Did.At->In == Event.At.In;
}

void MemoryWrongFree::onEnd() {
  for (WrongFree &What : llvm::make_second_range(Faults)) {
    const Node &At = *What.Did.At;
    if (What.IsExpected || isMeantToFail(At, F) || mayBeManaged(What.Where, F))
      continue;
    What.IsCureSure = S.isFollowed(*What.Entry) &&
                      At.is<CallExpr, CXXDeleteExpr>() &&
                      !RightlyFreed.contains(What.Memory) &&
                      !S.block(What.Memory).IsLost && !OnceRight.contains(&At);
    Report &Made = reportAt(
        At, nullptr,
        nameOf(What.Did) + " is given " + nameOf(What.Where).str() +
            (isPageable(What.Accepts) ? "; the program crashes"
                                      : "; the call fails, and frees nothing"));
    noteOrigin(noteCalls(Made, What.Did), What.Origin)
        .fix([&](const Survey &Code) { return freeRightly(What, Code); });
  }
}

void checkMemoryWrongFree(Simulation &S, Reporter &R) {
  S.subscribe(std::make_unique<MemoryWrongFree>(S, R));
}

std::vector<Fault> findMemoryWrongFree(const LinkedProgram &Program,
                                       FileId File) {
  return faultsOfUses(
      Program, File,
      [&](const program::Routine &In,
          const summary::PointerUse &Use) -> std::optional<Fault> {
        const std::optional<program::Provenance> Memory =
            Use.Kind == Sink::Freed
                ? Program.pointers().leadsOnlyTo(
                      In, Use.Pointer, Use.Under,
                      [&](const summary::Origin &Each) {
                        return cannotFree(Use.Frees, Each.Where);
                      })
                : std::nullopt;
        if (!Memory)
          return std::nullopt;
        return Fault{
            Use.CallNode,
            (Use.Callee + " is given " + nameOf(Memory->Is->Where) +
             (isPageable(Use.Frees) ? "; the program crashes"
                                    : "; the call fails, and frees nothing"))
                .str(),
            0, "free it with the function that goes with its allocation"}
            .noteOrigin(Program, *Memory);
      });
}

} // namespace cusym
