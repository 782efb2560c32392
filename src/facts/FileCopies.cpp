#include "cusym/facts/FileCopies.h"
#include "cusym/facts/Facts.h"
#include "clang/AST/ASTContext.h"
#include "clang/AST/Attr.h"

using namespace clang;

namespace cusym {

bool isMerged(const FunctionDecl *Function) {
  return Function && !Function->hasAttr<AlwaysInlineAttr>() &&
         Function->getASTContext().GetGVALinkageForFunction(Function) ==
             GVA_DiscardableODR;
}

bool sharesUpload(const FileCopy &Own, const FileCopy &Other) {
  return (Own.KernelsUse || Other.KernelsUse) &&
         llvm::any_of(Own.MergedSetters, [&](const std::string &Function) {
           return llvm::is_contained(Other.MergedSetters, Function);
         });
}

std::optional<FileCopy> fileCopyOf(const VarDecl &Var, const Facts &F) {
  const MemorySpace Space = F.spaceOf(Var);
  const SourceManager &SM = F.context().getSourceManager();
  const VarDecl *Definition = Var.getDefinition();
  const bool IsOnePerFile =
      !isLinkedAcrossFiles(Var) ||
      (Definition && !SM.isInMainFile(Definition->getLocation()) &&
       F.context().GetGVALinkageForVariable(Definition) == GVA_StrongExternal);
  // What a library's own code does with its variable is not read.
  if ((Space != MemorySpace::Device && Space != MemorySpace::Constant) ||
      !IsOnePerFile || Var.isStaticLocal() || isLibrary(Var))
    return std::nullopt;
  FileCopy Copy;
  Copy.Identity = identityOf(Var);
  Copy.IsLinked = isLinkedAcrossFiles(Var);
  if (const OptionalFileEntryRef Entry = SM.getFileEntryRefForID(
          SM.getFileID(SM.getExpansionLoc(Var.getLocation()))))
    Copy.DeclaredIn = SM.getFileManager().getCanonicalName(*Entry);
  // A variable of class type gets a constructor call even with no initialiser.
  const Expr *Init = Var.getAnyInitializer();
  Copy.HasInitialiser = Init && Init->getEndLoc() != Var.getLocation();
  for (const Node *Ref : F.index().references(&Var)) {
    const bool Writes =
        Space == MemorySpace::Device && accessTo(widestPart(*Ref)).mayChange();
    if (Ref->In->OnDevice &&
        (!Copy.KernelsUse || (Writes && !Copy.KernelsWrite)) &&
        F.execution().general(*Ref->In).reaches(*Ref)) {
      Copy.KernelsUse = true;
      Copy.KernelsWrite |= Writes;
    }
  }
  llvm::DenseSet<const Node *> Copied;
  for (const SymbolCall *SC : F.callsOf(Var))
    if (SC->Key && SC->C.At->In->Live && SC->isCopy()) {
      (SC->isUpload() ? Copy.HostSets : Copy.HostGets) = true;
      Copied.insert(SC->Key->Root);
      const FunctionDecl *Setter = SC->Key->Root->In->outermost().function();
      if (SC->isUpload() && isMerged(Setter)) {
        llvm::raw_string_ostream Name(Copy.MergedSetters.emplace_back());
        Setter->getNameForDiagnostic(Name, F.context().getPrintingPolicy(),
                                     /*Qualified=*/true);
      }
    }
  for (const Use *U : F.usesOf(Var))
    if (U->Ref->In->Live && !Copied.contains(U->Ref))
      Copy.HostSets = Copy.HostGets = true;
  return Copy;
}

} // namespace cusym
