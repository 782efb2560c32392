// What a function may cost, and what is said of code that is not run.
#include "simulation/Machine.h"
#include "clang/Lex/Lexer.h"

using namespace clang;

namespace cusym::simulation {

/// Whether \p B is short, and has no loop and no call of the user's code.
static bool isLeaf(const Body &B) {
  constexpr unsigned Longest = 100;
  return B.function() && B.Outgoing.empty() &&
         !B.Owner->hasAttr<CUDAGlobalAttr>() &&
         B.Roots.back()->Last - B.Roots.front()->First <= Longest &&
         !B.any(std::mem_fn(&Node::isRepeated));
}

bool Machine::matters(const Body &B) const {
  return Mattering.contains(&B) || B.Declared == Side::Device ||
         (Options.OrdinaryMemory && B.any([](const Node &N) {
           return N.isCast(CK_LValueToRValue) && N.type()->isPointerType();
         }));
}

Budget &Machine::budgetOf(const Body &B) {
  const auto [Entry, IsNew] = Budgets.try_emplace(&B);
  std::optional<Budget> &Own = Entry->second;
  // A leaf is part of its caller's work, however many others call it.
  if (!Own && (Frames.empty() || (IsNew && !isLeaf(B))))
    Own = Budget::forFunction(Unlisted, B);
  return Own ? *Own : *Frames.back().Steps;
}

bool Machine::tick(size_t Steps) {
  const Frame &Own = Frames.back();
  const bool IsBorrowed = Own.Site && Own.Steps == Frames.end()[-2].Steps;
  if (const Node &At = IsBorrowed ? *Own.Site : *Own.At;
      !HasGivenUp && !Own.Steps->spend(At, Steps))
    giveUp(At, Obstacle::OutOfSteps);
  return Now.IsReached &= !HasGivenUp;
}

bool Machine::hasUnorderedWork() const {
  return llvm::any_of(Now.Streams.open(), [&](const Order::Entry &Each) {
    return Each.Followers[0] != Legacy ||
           Blocks[Each.Use->Block].Where != Region::Symbol;
  });
}

bool Machine::isOrderAtStake() const {
  if (Options.OrdinaryMemory || !OrderMatters)
    return Options.OrdinaryMemory;
  return HasThreads || !Now.Captures.empty() || hasUnorderedWork() ||
         (Launch && LaunchStream && LaunchStream != Legacy) ||
         ((uses(Operation::SetDevice) || uses(Operation::Reset)) &&
          llvm::any_of(llvm::make_second_range(Now.Variables),
                       [](const Settings &Own) { return Own.Upload; }));
}

bool Machine::hasOrderOfItsOwn(const Body &B) const {
  return Options.OrdinaryMemory ||
         (OrderMatters && B.Declared != Side::Device &&
          llvm::any_of(llvm::make_second_range(Variables),
                       [&](const VariableUsers &Own) {
                         return B.OnHost && (Own.Readers.contains(&B) ||
                                             Own.Writers.contains(&B));
                       }));
}

void Machine::passOver(const Node &At, Obstacle What) const {
  // These hide what no summary has either.
  const bool Hides =
      llvm::is_contained({Obstacle::UnknownSymbol, Obstacle::Graph,
                          Obstacle::Threads, Obstacle::UnknownStream},
                         What);
  if (Now.IsReached)
    Index.unfollowed().add(At, What, !Hides && !isOrderAtStake());
}

void Machine::giveUp(const Node &At, Obstacle What) {
  if (!std::exchange(HasGivenUp, true) && matters(*At.In))
    Index.unfollowed().add(At, What,
                           !isOrderAtStake() && !hasOrderOfItsOwn(*At.In));
  Now.IsReached = false;
}

bool Machine::attempt(const Body &B, llvm::function_ref<void()> Run) {
  if (!tick(Now.size() / 16))
    return true;
  if (budgetOf(B).isSpent())
    return false;
  State Before = Now;
  Run();
  if (!std::exchange(HasGivenUp, false))
    return true;
  Unfinished.insert(&B);
  Now = std::move(Before);
  return false;
}

void Machine::doubtValue(const VarDecl &Var) {
  const VariableUsers &Users = Variables.find(&Var)->second;
  const Settings &Own = Now.Variables[&Var];
  const bool NeedsUpload =
      Users.StartsUnset && Users.DeviceWriters.empty() &&
      (F.spaceOf(Var) == MemorySpace::Constant || !Users.Writers.empty() ||
       Ctx.getBaseElementType(Var.getType())->isPointerType());
  // Code that may have set it unseen is listed for its own reason. A variable
  // that nothing sets is judged by the check, unless a test leads to the read.
  if (Now.IsReached && NeedsUpload &&
      !llvm::is_contained(Own.SureDevices, sureDevice(device())) &&
      (!Own.IsAnywhere || !Own.Devices.empty()) &&
      (!Users.Writers.empty() || Now.Path.Doubt || Now.Path.MayBeEmpty))
    Undecided.insert({&Var, Launch->Did.At});
}

/// Notes the first launch that may lack each value, unless that draws a report.
void Machine::noteUndecided() {
  for (const auto &[Var, At] : Undecided)
    if (llvm::none_of(Observers, [Own = Var](const auto &Each) {
          return Each->hasReported(*Own);
        }))
      Index.unfollowed().add(*At, Obstacle::MayBeUnset);
}

/// Whether \p B may run where the simulation sees no call of it.
static bool hasHiddenCall(const Body &B, bool HasMain) {
  const FunctionDecl *Function = B.function();
  if (!Function)
    return B.OnHost && !cast<VarDecl>(B.Owner)->hasConstantInitialization();
  // Other files launch the kernels that a header declares, and those that a
  // library has no use for itself.
  const SourceManager &SM = Function->getASTContext().getSourceManager();
  if (B.Exported && B.Declared == Side::Device &&
      ((!HasMain && B.Incoming.empty()) ||
       (Function->getPreviousDecl() &&
        !SM.isInMainFile(Function->getFirstDecl()->getLocation()))))
    return true;
  return llvm::any_of(B.Incoming, [](const CallEdge &E) {
    return E.Kind != CallEdge::Direct && E.At->In->Live;
  });
}

/// Clang is not told of OpenMP, and so shows a parallel region as plain code.
static bool hasParallelRegion(const Body &B, const ASTContext &Ctx) {
  const SourceManager &SM = Ctx.getSourceManager();
  return Lexer::getSourceText(SM.getExpansionRange(B.Owner->getSourceRange()),
                              SM, Ctx.getLangOpts())
      .contains("omp parallel");
}

/// Notes the functions that matter and were never run, unless they were seen
/// to be on no path.
void Machine::noteUnreached() {
  const bool HasMain = llvm::any_of(Index.bodies(), [](const Body &B) {
    return B.function() && B.function()->isMain();
  });
  BodySet Missed = Unfinished;
  Missed.set_union(Unparsed.holders());
  for (const Body &B : Index.bodies())
    if (B.Live && !Entered.contains(&B) && hasHiddenCall(B, HasMain))
      Missed.insert(&B);
  addCallees(Missed, [](const CallEdge &) { return true; });
  for (const Body *B : Mattering)
    if (!Entered.contains(B) && Missed.contains(B) &&
        (B->function() || hasHiddenCall(*B, HasMain)))
      Index.unfollowed().add(*B, Obstacle::NotReached, !hasOrderOfItsOwn(*B));
    else if (Entered.contains(B) && Relevant.contains(B) &&
             hasParallelRegion(*B, Ctx))
      Index.unfollowed().add(*B, Obstacle::Threads);
}

} // namespace cusym::simulation
