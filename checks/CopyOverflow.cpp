// cuda-symbol-copy-overflow: a symbol copy runs past the end of the symbol or
// of the host object.
#include "checks/Check.h"
#include "cusym/facts/HostBuffer.h"

using namespace clang;

namespace cusym {
namespace {

class OverflowCheck {
public:
  OverflowCheck(const Facts &F, Reporter &R) : F(F), R(R) {}

  void checkCopy(const SymbolCall &SC) {
    if (SC.Bytes > 0 && (SC.Offset || !SC.Start))
      return checkCopy(SC, {{SC.Bytes.value_or(0), SC.Offset.value_or(0)}, {}});
    const size_t Before = Reported;
    for (const Sample &Each :
         SC.Size
             ? samplesOf({*SC.Size, SC.Start.value_or(Formula())}, *SC.C.At, F)
             : std::vector<Sample>())
      if (Reported == Before && Each.Values[0] > 0)
        checkCopy(SC, Each);
    // A copy that is too large from the start needs no offset.
    if (Reported == Before && SC.Bytes > 0)
      checkCopy(SC, {{SC.Bytes.value_or(0), 0}, {}});
  }

  /// \p Given has the size and the offset.
  void checkCopy(const SymbolCall &SC, const Sample &Given) {
    const Node &Count = SC.Count ? *SC.Count : *SC.Symbol;
    const int64_t Bytes = Given.Values[0], Offset = Given.Values[1];
    auto Copies = [&](int64_t From) {
      ++Reported;
      return calleeOf(SC.C) + " copies " + bytes(Bytes) +
             (From ? " at offset " + std::to_string(From) : "") +
             (SC.Var ? (SC.isUpload() ? " into " : " out of ") +
                           described(*SC.Var, F)
                     : "");
    };
    if (const std::optional<int64_t> Size = symbolSize(SC);
        Size && SC.Key && SC.Key->offset() == 0 && Offset >= 0 &&
        Bytes > *Size - Offset && !isGuarded(*SC.C.At, Bytes)) {
      Report &Made =
          R.report(Count, SC.Var,
                   Copies(Offset) + ", which has " + std::to_string(*Size) +
                       "; the call fails with cudaErrorInvalidValue")
              .about(*SC.C.At, Rank::WrongSize)
              .noteSources(Given);
      if (SC.Count && Given.Sources.empty() && !Given.Far)
        Made.fix([&SC](const Survey &S) { return measureSymbol(SC, S); });
    }

    const std::optional<HostBuffer> Buffer =
        SC.Buffer ? bufferAt(*SC.Buffer, F) : std::nullopt;
    // The way to the copy may be a test of whether there is any data.
    if (!Buffer || !Buffer->Room || Bytes <= *Buffer->Room ||
        (Buffer->Room == 0 && F.isAvoidable(*SC.C.At)))
      return;
    R.report(Count, SC.Var,
             Copies(0) + ", but " + quoted(*Buffer->Var) +
                 (Buffer->Room == 0
                      ? " has no memory for them; the call fails, or the "
                        "program crashes"
                      : " has room for " + std::to_string(*Buffer->Room) +
                            "; the copy " +
                            (SC.isUpload() ? "reads" : "overwrites") +
                            " the host memory behind it"))
        .about(*SC.C.At, Rank::HostOverrun)
        .noteSources(Given)
        .note(Buffer->Var->getLocation(),
              quoted(*Buffer->Var) + " is declared here");
  }

  void checkAddress(const SymbolCall &SC, const Sink &End) {
    const std::optional<Call> C = Call::taking(*End.At);
    const Node *Count =
        C && (End.isCopy() || C->roleOf(*End.At) == Role::DeviceMemory)
            ? C->arg(Role::Count)
            : nullptr;
    const std::optional<int64_t> Size = symbolSize(SC);
    const std::optional<int64_t> Bytes =
        Count ? F.constant(*Count) : std::nullopt;
    if (!End.Doubtful && Size && Bytes && *Bytes > *Size &&
        !isGuarded(*Count, *Bytes))
      R.report(SC, End, Rank::WrongSize,
               calleeOf(End) + " is given " + bytes(*Bytes) +
                   " at the device address of " + described(*SC.Var, F) +
                   ", which has " + std::to_string(*Size) +
                   "; the call fails, or runs into other variables",
               Count);
  }

private:
  std::optional<int64_t> symbolSize(const SymbolCall &SC) const {
    return SC.Var && SC.Key ? sizeOf(SC.Key->Root->type(), F.context())
                            : std::nullopt;
  }

  /// Whether a test that compares the size \p Bytes with something unknown can
  /// keep \p Copy from running, as in "if (sizeof(data) <= capacity())".
  bool isGuarded(const Node &Copy, int64_t Bytes) {
    if (!F.isAvoidable(Copy))
      return false;
    if (Searched.insert(Copy.In).second)
      Copy.In->each([&](const Node &N) {
        const auto *Op = N.as<BinaryOperator>();
        if (!Op || !Op->isComparisonOp() || N.isRepeated() || F.constant(N))
          return;
        for (const Node *Side : N.Children)
          if (const std::optional<int64_t> Value = F.constant(*Side);
              Value && Side->type()->isUnsignedIntegerType())
            Compared.insert({Copy.In, *Value});
      });
    return Compared.contains({Copy.In, Bytes});
  }

  const Facts &F;
  Reporter &R;
  size_t Reported = 0;
  llvm::DenseSet<const Body *> Searched;
  llvm::DenseSet<std::pair<const Body *, int64_t>> Compared;
};

} // namespace

void checkCopyOverflow(const Facts &F, Reporter &R) {
  OverflowCheck Overflows(F, R);
  for (const SymbolCall &SC : F.symbolCalls()) {
    if (SC.isCopy())
      Overflows.checkCopy(SC);
    for (const Sink &End : SC.Address.Sinks)
      Overflows.checkAddress(SC, End);
  }
}

} // namespace cusym
