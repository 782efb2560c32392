#include "cusym/facts/Workload.h"

using namespace clang;

namespace cusym {

static bool isLaunch(const Call &C) {
  return C.At->is<CUDAKernelCallExpr>() || C.performs(Operation::Launch) ||
         (C.Callee && libraryOf(*C.Callee) == Library::Gpu);
}

static bool isWork(const Call &C) {
  return isLaunch(C) ||
         (C.api() &&
          llvm::is_contained({Operation::Upload, Operation::Download,
                              Operation::Copy, Operation::Fill, Operation::Wait,
                              Operation::AllocateDevice,
                              Operation::AllocateManaged, Operation::Free},
                             C.api()->Does));
}

bool returnsFailure(const Node &N, const Facts &F) {
  if (!N.is<ReturnStmt>() || N.Children.empty())
    return false;
  const Node &Value = *N.Children[0];
  const std::optional<int64_t> Constant = F.constant(Value);
  return Constant && (*Constant != 0) != Value.type()->isBooleanType();
}

/// Whether \p N ends its function or the program, and not on an error.
static bool isSuccess(const Node &N, const Facts &F) {
  if (const std::optional<Call> C = Call::at(N))
    return C->Callee && C->Callee->isNoReturn() && C->Args.size() == 1 &&
           F.constant(*C->Args[0]).value_or(0) == 0;
  return N.is<ReturnStmt>() && N.S->getBeginLoc().isFileID() &&
         !returnsFailure(N, F) &&
         (N.Children.empty() || !isStatus(N.Children[0]->type()));
}

/// Marks \p Open, and the nodes and calls around them. That stops at a branch
/// that \p Counts, unless the other one is marked too.
static void spread(std::vector<const Node *> Open,
                   llvm::DenseSet<const Node *> &Marked,
                   llvm::function_ref<bool(const Node &)> Counts) {
  while (!Open.empty()) {
    const Node &N = *Open.back();
    Open.pop_back();
    if (!Marked.insert(&N).second)
      continue;
    if (!N.Parent) {
      for (const CallEdge &E : N.In->Incoming)
        if (E.isCall() && E.At->In->OnHost)
          Open.push_back(E.At);
    } else if (!N.isBranch() || !Counts(N) ||
               llvm::count_if(N.Parent->Children, [&](const Node *Each) {
                 return Each->isBranch() && Marked.contains(Each);
               }) > 1) {
      Open.push_back(N.Parent);
    }
  }
}

Workload::Workload(const Facts &F) : F(F) {
  std::vector<const Node *> Launches, Work;
  for (const Body &B : F.index().bodies())
    if (B.OnHost)
      B.each([&](const Node &N) {
        if (isSuccess(N, F))
          Successes.emplace(&B, N.First);
        const std::optional<Call> C = Call::at(N);
        if (C && isLaunch(*C))
          Launches.push_back(&N);
        if (C && isWork(*C))
          Work.push_back(&N);
        CountsDevices |= C && cusym::countsDevices(C->Callee);
      });
  spread(Launches, MayLaunch, [](const Node &) { return false; });
  // In "isRight && check()", the first operand is no choice of device.
  spread(Launches, Launching,
         [](const Node &N) { return !N.parentAs<BinaryOperator>(); });
  spread(Work, Working, [](const Node &) { return true; });
}

bool Workload::runsWithoutLaunch(const Node &Start) const {
  if (MayLaunch.empty())
    return false;
  for (const Node *N = &Start; N; N = N->Parent) {
    if (Launching.contains(N))
      return false;
    // A branch may be there for a launch that has failed.
    if (const auto *If = N->isBranch() ? N->parentAs<IfStmt>() : nullptr) {
      const Node &Test = *N->Parent->child(If->getCond());
      const auto *Op = Test.core().as<BinaryOperator>();
      const bool IsForSuccess =
          (Op && Op->getOpcode() == BO_EQ) == (N->S == If->getThen());
      if (Test.any([&](const Node &Part) {
            return Part.is<Expr>() &&
                   (isStatus(Part.type()) ? !IsForSuccess
                                          : MayLaunch.contains(&Part));
          }) &&
          !MayLaunch.contains(N) &&
          !N->any([&](const Node &Part) { return returnsFailure(Part, F); }))
        return true;
    }
    if (!N->parentAs<CompoundStmt>() || !Launching.contains(N->Parent))
      continue;
    const Node &Launch =
        **llvm::find_if(N->Parent->Children, [&](const Node *Each) {
          return Launching.contains(Each);
        });
    const auto Exit = Successes.lower_bound({N->In, N->First});
    if (Exit == Successes.end() || *Exit >= std::pair(N->In, Launch.First))
      return false;
    break;
  }
  const Body &B = *Start.In;
  if (const auto [Entry, IsNew] = CalledWithoutLaunch.try_emplace(&B); !IsNew)
    return Entry->second;
  auto IsCall = [](const CallEdge &E) {
    return E.isCall() && E.At->In->OnHost;
  };
  const bool Result = llvm::none_of(B.Incoming, IsCall)
                          ? B.isMain() || MayLaunch.contains(B.Roots.back())
                          : llvm::any_of(B.Incoming, [&](const CallEdge &E) {
                              return IsCall(E) && runsWithoutLaunch(*E.At);
                            });
  return CalledWithoutLaunch[&B] = Result;
}

} // namespace cusym
