// Judges variables of which each file gets a copy of its own.
#include "cusym/Analysis.h"
#include "clang/AST/ASTContext.h"

using namespace clang;

namespace cusym {

static bool mayWrite(const Node &Ref) {
  const Node &Part = widestPart(Ref).outer();
  const std::optional<Call> C = Call::taking(Part);
  return !(Part.Parent && Part.Parent->isCast(CK_LValueToRValue)) &&
         !Part.type().isConstQualified() &&
         !(C && C->isTrivialCopy() && C->Object != &Part);
}

void Analysis::judgeLinkage(const VarDecl &Var) {
  const MemorySpace Space = spaceOf(Var);
  if ((Space != MemorySpace::Device && Space != MemorySpace::Constant) ||
      isLinkedAcrossFiles(Var) || Var.isStaticLocal())
    return;
  FileCopy Copy;
  Copy.Identity = identityOf(Var);
  // A variable of class type gets a constructor call even with no initialiser.
  const Expr *Init = Var.getAnyInitializer();
  Copy.HasInitialiser = Init && Init->getEndLoc() != Var.getLocation();
  for (const Node *Ref : Index.references(&Var))
    if (Ref->In->OnDevice) {
      Copy.KernelsUse = true;
      Copy.KernelsWrite |= Space == MemorySpace::Device && mayWrite(*Ref);
    }
  const ArrayRef<const Use *> HostUses = usesOf(Var);
  const bool HostUsesIt =
      llvm::any_of(HostUses, [](const Use *U) { return U->Ref->In->Live; });
  if (!Var.getDefinition() && !Var.getTemplateInstantiationPattern()) {
    if (Copy.KernelsUse || HostUsesIt)
      add({Mistake::ExternWithoutLinking,
           Var.getLocation(),
           nullptr,
           &Var,
           nullptr,
           nullptr,
           std::nullopt,
           0,
           {}});
    return;
  }

  const SourceManager &SM = context().getSourceManager();
  const bool InHeader = !SM.isInMainFile(Var.getLocation());
  llvm::DenseSet<const Node *> Copied;
  for (const SymbolCall *SC : CallsOf.lookup(&Var)) {
    const bool IsUpload =
        SC->Goes == SymbolCall::Upload || CopiedTo.contains(SC);
    if (!SC->Key || !SC->C.At->In->Live ||
        !(IsUpload || SC->Goes == SymbolCall::Download ||
          CopiedFrom.contains(SC)))
      continue;
    (IsUpload ? Copy.HostSets : Copy.HostGets) = true;
    if (SC->Goes != SymbolCall::Query)
      Copied.insert(SC->Key->Root);
    if (InHeader)
      add(IsUpload ? Mistake::HeaderUpload : Mistake::HeaderDownload, *SC,
          *SC->Symbol, &Var);
  }
  for (const Use *U : HostUses)
    if (U->Ref->In->Live && !Copied.contains(U->Ref))
      Copy.HostSets = Copy.HostGets = true;
  Copies.push_back(std::move(Copy));
}

} // namespace cusym
