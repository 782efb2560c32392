#include "checks/Paths.h"
#include "cusym/facts/OtherFiles.h"
#include "clang/AST/ASTContext.h"

using namespace clang;

namespace cusym {

Report &PathCheck::reportAt(const Node &At, const VarDecl *Var,
                            std::string Text) {
  Variables.insert(Var);
  return R.report(At, Var, std::move(Text)).about(At, Rank::Consequence);
}

Step PathCheck::kernelStep(const Node *Inside) const {
  Step Did = S.runningLaunch().Did;
  Did.Inside = Inside;
  return Did;
}

bool PathCheck::isSetOnlyHere(const VarDecl &Var, const Step &Launch,
                              const Body &Entry) const {
  const simulation::Setters Found = settersOf(Var, S.usersOf(Var), Entry, F);
  if (Found == simulation::Setters::InOtherFiles)
    F.index().unfollowed().add(*Launch.At, Obstacle::OrderOfFiles,
                               !dependsOnOrderOfEvents(F));
  return Found == simulation::Setters::AllSeen;
}

void HostAddressCheck::onKernelAccess(const Access &Event) {
  if (!S.state().Path.Doubt && S.isPageable(Event.Address))
    onHostAddress(Event.Address, Event.At);
}

void HostAddressCheck::onKernelCall(const Value &Target, const Node &At) {
  if (!S.state().Path.Doubt && Target.IsOfHost)
    onHostAddress(Target, At);
}

bool HostAddressCheck::mayBeShared(const Value &Address) const {
  auto Asks = [](const Node &N) {
    const auto *Member = N.as<MemberExpr>();
    const auto *Ref = N.as<DeclRefExpr>();
    const ValueDecl *D = Member ? Member->getMemberDecl()
                         : Ref  ? Ref->getDecl()
                                : nullptr;
    return D && D->getIdentifier() && asksForPageableAccess(D->getName());
  };
  return Address.block() &&
         (mayBeManaged(S.block(Address.block()).Where, F) ||
          llvm::any_of(F.index().bodies(),
                       [&](const Body &B) { return B.OnHost && B.any(Asks); }));
}

Proposal Conflict::wait(const Survey &Code) const {
  SmallVector<const Node *, 4> Sites{Earlier.At};
  Sites.append(Earlier.Calls);
  return waitBefore(*Later.At, Stream, Sites, Code);
}

SmallVector<Conflict, 0> conflictsOf(const simulation::MemoryAccess &Use,
                                     const Simulation &S) {
  SmallVector<Conflict, 0> All;
  // A reader may have its value from the repetition, and not from the first.
  if (!Use.IsInStreamOrder || (!Use.Did.Writes && Use.FollowsRepetition))
    return All;
  for (const simulation::Order::Entry &Each : S.state().Streams.open())
    if (const simulation::MemoryAccess &Other = *Each.Use;
        Other.Block == Use.Block && !Each.precedes(Use.Stream) &&
        (Use.isCopy() || Other.isCopy()) &&
        (Use.Did.Writes || Other.Did.Writes) &&
        S.overlap(Use.Block, Use.Bytes, Other.Bytes) &&
        !isMeantToFail(*Use.Did.At, S.facts()))
      All.push_back(
          {Use.Var, Other.Did, Use.Did, S.holderOf(Other.Stream, *Use.Did.At)});
  return All;
}

bool mayBeManaged(Region Where, const Facts &F) {
  if (Where != Region::New && Where != Region::Container)
    return false;
  ASTContext &Ctx = F.context();
  auto IsReplaced = [&](const NamedDecl *D) {
    const auto *Operator = dyn_cast<FunctionDecl>(D);
    if (!Operator || Operator->getNumParams() != 1 ||
        Operator->hasAttr<CUDADeviceAttr>())
      return false;
    const ExternalUses *Far =
        F.others().usesOf(*Operator, ExternalUses::Mentions);
    return F.index().bodyOf(Operator) || (Far && Far->IsMentioned);
  };
  return llvm::any_of(
      ArrayRef{OO_New, OO_Array_New}, [&](OverloadedOperatorKind Kind) {
        return llvm::any_of(Ctx.getTranslationUnitDecl()->lookup(
                                Ctx.DeclarationNames.getCXXOperatorName(Kind)),
                            IsReplaced);
      });
}

std::string nameOf(const Step &Did) {
  const std::optional<Call> C = Call::at(*Did.At);
  if (const Node *Kernel = C ? C->arg(Role::Kernel) : nullptr)
    if (const auto *Ref = Kernel->core().as<DeclRefExpr>())
      return "kernel " + quoted(*Ref->getDecl());
  return Did.At->is<CXXDeleteExpr>()   ? "'delete'"
         : C && Did.At->is<CallExpr>() ? calleeOf(*C)
                                       : "a smart pointer's 'delete'";
}

StringRef nameOf(Region Where) {
  switch (Where) {
  case Region::Malloc:
    return "host memory from malloc";
  case Region::New:
    return "host memory from 'new'";
  case Region::Container:
    return "the host memory of a standard container";
  case Region::Pinned:
    return "pinned host memory";
  case Region::Managed:
    return "managed memory";
  case Region::Device:
    return "device memory";
  default:
    return "a host variable";
  }
}

Report &noteCalls(Report &Made, const Step &Did) {
  constexpr size_t MostCalls = 3;
  for (const Node *Site : ArrayRef(Did.Calls).take_front(MostCalls))
    Made.note(*Site, "on the way from here");
  return Made;
}

Report &noteStep(Report &Made, const Step &Did, std::string Text) {
  return noteCalls(Made.note(*Did.At, std::move(Text)), Did);
}

Report &noteOrigin(Report &Made, const Node *Origin, const VarDecl *Var) {
  if (Var)
    return Made.note(Var->getLocation(),
                     "the memory is that of " + quoted(*Var));
  return Origin ? Made.note(*Origin, "the memory comes from here") : Made;
}

} // namespace cusym
