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

namespace {

/// The ways in which the device runs each body, with the constants that the
/// launches and the calls on the way give it.
class DeviceRuns {
public:
  explicit DeviceRuns(const Execution &Runs) : Runs(Runs) {}

  bool reach(const Node &N) {
    return llvm::any_of(of(*N.In),
                        [&](const Invocation *Run) { return Run->reaches(N); });
  }

private:
  using List = llvm::SmallSetVector<const Invocation *, 2>;

  List of(const Body &B) {
    const auto [Entry, IsNew] = Found.try_emplace(&B);
    if (!IsNew)
      return Entry->second;
    // This holds in a recursion, and where not all calls are in sight.
    Entry->second.insert(&Runs.general(B));
    const bool IsKernel = B.Owner->hasAttr<CUDAGlobalAttr>();
    List Own;
    bool IsCalled = false;
    for (const CallEdge &E : B.Incoming) {
      const Body &From = *E.At->In;
      if (!From.Live || !(From.OnDevice || IsKernel))
        continue;
      const std::optional<Call> C =
          E.Kind == CallEdge::Direct ? Call::at(*E.At) : std::nullopt;
      if (!C)
        return Entry->second;
      IsCalled = true;
      for (const Invocation *Run : From.OnDevice ? of(From) : onHost(From))
        if (Run->reaches(*E.At))
          Own.insert(&Run->enter(*C, B));
    }
    if (IsCalled)
      Entry->second = std::move(Own);
    return Entry->second;
  }

  List onHost(const Body &B) const {
    const ArrayRef<const Invocation *> All = Runs.onHost(B);
    List Own(All.begin(), All.end());
    if (Own.empty())
      Own.insert(&Runs.general(B));
    return Own;
  }

  const Execution &Runs;
  std::map<const Body *, List> Found;
};

} // namespace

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
  Copy.HasInitialiser = writtenInitialiser(Var) != nullptr;
  DeviceRuns Kernels(F.execution());
  for (const Node *Ref : F.index().references(&Var)) {
    const bool Writes =
        Space == MemorySpace::Device && accessTo(widestPart(*Ref)).mayChange();
    if (Ref->In->OnDevice &&
        (!Copy.KernelsUse || (Writes && !Copy.KernelsWrite)) &&
        Kernels.reach(*Ref)) {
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
