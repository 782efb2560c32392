// Decides, once all has run, which incidents the rest of the program bears out.

#include "simulation/Machine.h"

using namespace clang;

namespace cusym::simulation {

/// Whether the program asks if its kernels may follow host pointers.
static bool countsOnPageableAccess(const CodeIndex &Index) {
  return llvm::any_of(Index.bodies(), [](const Body &B) {
    return B.OnHost && B.any([](const Node &N) {
      const auto *Member = N.as<MemberExpr>();
      const auto *Ref = N.as<DeclRefExpr>();
      const ValueDecl *D = Member ? Member->getMemberDecl()
                           : Ref  ? Ref->getDecl()
                                  : nullptr;
      return D && D->getIdentifier() && asksForPageableAccess(D->getName());
    });
  });
}

/// Whether another file replaces the `operator new` behind \p What.
bool Machine::mayBeManaged(const Incident &What) const {
  if (What.Where != Region::New && What.Where != Region::Container)
    return false;
  return llvm::any_of(
      ArrayRef{OO_New, OO_Array_New}, [&](OverloadedOperatorKind Kind) {
        return llvm::any_of(
            Ctx.getTranslationUnitDecl()->lookup(
                Ctx.DeclarationNames.getCXXOperatorName(Kind)),
            [&](const NamedDecl *D) {
              const auto *Operator = dyn_cast<FunctionDecl>(D);
              if (!Operator || Operator->getNumParams() != 1 ||
                  Operator->hasAttr<CUDADeviceAttr>())
                return false;
              const FarUses *Far =
                  F.others().usesOf(*Operator, FarUses::Mentions);
              return Index.bodyOf(Operator) || (Far && Far->IsMentioned);
            });
      });
}

bool Machine::confirm(Candidate &Each) const {
  Incident &What = Each.What;
  const bool IsWhole = !Unfinished.contains(Each.Entry);
  auto IsSetOnlyHere = [&] {
    const Setters Found =
        settersOf(*What.Var, Variables.find(What.Var)->second, *Each.Entry, F);
    if (Found == Setters::InOtherFiles)
      Index.unfollowed().add(*What.Now.At, Obstacle::OrderOfFiles);
    return Found == Setters::AllSeen;
  };
  if (Expected.contains(What.Now.At) || isMeantToFail(*What.Now.At, F) ||
      (What.Kind != Incident::DeadSource && mayBeManaged(What)))
    return false;
  switch (What.Kind) {
  case Incident::Unset: {
    const VariableUsers &Own = Variables.find(What.Var)->second;
    const bool HasSetter =
        llvm::any_of(Own.Writers, std::mem_fn(&Body::OnHost));
    // A program that also runs with a value may mean to start from zero.
    if ((ReadWhenSet.contains(What.Var) || (!IsWhole && HasSetter)) &&
        (!What.IsFollowed || Each.IsDoubtful))
      return false;
    // A setting that is only added in, and that may be left alone, is optional.
    if (Each.IsWeak && HasSetter && !Uploaded.contains(What.Var))
      return false;
    return IsSetOnlyHere();
  }
  case Incident::OtherDevice:
  case Incident::AfterReset:
    return !(Each.IsWeak && What.First > 0) &&
           (!Each.AsksOthers || IsSetOnlyHere());
  case Incident::ForeignAddress:
    return !Each.Memory ||
           (UsedByName.contains(Each.Memory) && !LookUps.contains(Each.Memory));
  case Incident::HostPointer:
    return !countsOnPageableAccess(Index);
  case Incident::WrongFree:
    What.IsCureSure = IsWhole && What.Now.At->is<CallExpr, CXXDeleteExpr>() &&
                      !RightlyFreed.contains(Each.Memory) &&
                      !Blocks[Each.Memory].IsLost;
    [[fallthrough]];
  case Incident::WrongKind:
  case Incident::SmallAllocation:
    // The same text may serve calls that are right, here or in other files.
    What.IsCureSure &= !OnceRight.contains(What.Now.At);
    return true;
  default:
    return true;
  }
}

} // namespace cusym::simulation
