// cuda-memory-copy-direction: a copy or a fill takes pageable host memory for
// the device's.
#include "checks/Paths.h"

using namespace clang;

namespace cusym {
namespace {

struct WrongKind {
  Step Copy;
  /// The pageable memory, where it was made, and the other side of the copy.
  const Node *Argument, *Origin;
  Region Where, Other;
  /// Whether the data must go the way of the pointers.
  bool IsCureSure;
};

class MemoryCopyDirection : public PathCheck {
public:
  using PathCheck::PathCheck;

private:
  void onCopy(const Copy &Event) override {
    if (!checkSide(Event, /*IsTarget=*/true) &&
        !checkSide(Event, /*IsTarget=*/false))
      OnceRight.insert(Event.C.At);
  }
  void onEnd() override;
  bool checkSide(const Copy &Event, bool IsTarget);

  llvm::MapVector<const Node *, WrongKind> Faults;
  /// The calls that were right, or may have been, at least once.
  llvm::DenseSet<const Node *> OnceRight;
};

} // namespace

static Proposal correctKind(const WrongKind &What) {
  const Call C = Call::at(*What.Copy.At).value_or(Call());
  const Node *Kind = C.arg(Role::Kind);
  if (!Kind || What.Other != Region::Device)
    return Proposal::refuse(
        "pass device memory, or use the host's own function");
  if (!Kind->core().is<DeclRefExpr>() || Kind->core().variable())
    return Proposal::refuse(
        "give the variable that holds the kind the right direction");
  const CopyKind Right = C.roleOf(*What.Argument) == Role::Source
                             ? CopyKind::HostToDevice
                             : CopyKind::DeviceToHost;
  Proposal P = changeArgument(
      *Kind, "use the direction of the pointers",
      [=](Editor &E) { E.replace(*Kind, E.inOwnWords(nameOf(Right), *Kind)); });
  if (!What.IsCureSure || !What.Copy.Calls.empty())
    P.Assumes = "the kind is wrong, and not the order of the pointers";
  if (What.IsCureSure && What.Origin && What.Origin->In == What.Copy.At->In)
    P.Assumes.clear();
  return P;
}

/// Returns whether that side is at fault.
bool MemoryCopyDirection::checkSide(const Copy &Event, bool IsTarget) {
  const Value &Own = IsTarget ? Event.To : Event.From,
              &Other = IsTarget ? Event.From : Event.To;
  const Block &Memory = S.block(Own.block()),
              &Opposite = S.block(Other.block());
  const bool Fills = Event.C.performs(Operation::Fill),
             IsOnDevice = Event.Kind == CopyKind::DeviceToDevice;
  if (!S.isPageable(Own) || !S.isSure(Own.block()) ||
      Event.Count.integer() == 0 || Opposite.Where == Region::Shadow ||
      (!Fills && !IsOnDevice &&
       Event.Kind !=
           (IsTarget ? CopyKind::HostToDevice : CopyKind::DeviceToHost)))
    return false;
  // Data goes to memory that has none yet, and comes from where it is newer.
  const bool FollowsData =
      IsTarget ? Opposite.DeviceWrote >
                     std::max({Memory.HostWrote, Memory.Born, Block::Copied})
               : Opposite.DeviceWrote == 0 && !Opposite.IsLost;
  const Region There = S.regionOf(Other.block());
  Faults.insert({Event.C.At,
                 {S.stepAt(*Event.C.At),
                  Event.C.arg(Fills      ? Role::DeviceMemory
                              : IsTarget ? Role::Destination
                                         : Role::Source),
                  Memory.Origin, S.regionOf(Own.block()), There,
                  There == Region::Device && (IsOnDevice || FollowsData)}});
  return true;
}

void MemoryCopyDirection::onEnd() {
  for (WrongKind &What : llvm::make_second_range(Faults)) {
    assert(What.Argument && "only an argument can be seen to be pageable");
    if (isMeantToFail(*What.Copy.At, F) || mayBeManaged(What.Where, F))
      continue;
    // The same text may serve calls that are right.
    What.IsCureSure &= !OnceRight.contains(What.Copy.At);
    Report &Made =
        reportAt(*What.Argument, nullptr,
                 nameOf(What.Copy) + " takes " + nameOf(What.Where).str() +
                     " for device memory; the call fails with "
                     "cudaErrorInvalidValue");
    noteOrigin(noteCalls(Made, What.Copy), What.Origin)
        .fix([&](const Survey &) { return correctKind(What); });
  }
}

void checkMemoryCopyDirection(Simulation &S, Reporter &R) {
  S.subscribe(std::make_unique<MemoryCopyDirection>(S, R));
}

std::vector<Fault> findMemoryCopyDirection(const LinkedProgram &Program,
                                           FileId File) {
  return faultsOfUses(
      Program, File,
      [&](const program::Routine &In,
          const summary::PointerUse &Use) -> std::optional<Fault> {
        const Sink End{Use.Kind, nullptr, Use.Expected};
        const RuntimeFunction *Api = runtimeFunction(Use.Api);
        if (!Api || Api->has(Role::Symbol) ||
            !(End.isCopy() || Api->Does == Operation::Fill))
          return std::nullopt;
        const program::PointsTo &Graph = Program.pointers();
        std::optional<program::Provenance> Memory;
        if (End.needsDeviceMemory())
          Memory = Graph.leadsOnlyTo(In, Use.Pointer, Use.Under,
                                     summary::isPageableMemory);
        // The runtime forgives a wrong kind unless the other side is pageable.
        else if (Use.Expected == Sink::Placement::Host && Use.Other &&
                 !Graph.mayLeadTo(File, Use.Other,
                                  std::not_fn(summary::isPageableMemory)))
          Memory = Graph.leadsOnlyTo(In, Use.Pointer, Use.Under,
                                     [](const summary::Origin &Each) {
                                       return Each.Where == Region::Device ||
                                              Each.Where == Region::Symbol;
                                     });
        if (!Memory)
          return std::nullopt;
        return Fault{Use.At.Node,
                     End.needsDeviceMemory()
                         ? (Use.Callee + " takes " + nameOf(Memory->Is->Where) +
                            " for device memory; the call fails with "
                            "cudaErrorInvalidValue")
                               .str()
                         : Use.Callee +
                               " takes device memory for the host's; the "
                               "copy fails, or goes the wrong way",
                     0, "correct the kind, or the order of the pointers"}
            .noteOrigin(Program, *Memory);
      });
}

} // namespace cusym
