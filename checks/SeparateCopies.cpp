// cuda-symbol-separate-copies: files that mean to share a variable each get a
// copy of their own.
#include "checks/Check.h"
#include "clang/AST/ASTContext.h"

using namespace clang;

namespace cusym {

/// These reports hold only if the copy in some other file bears them out.
static void checkTransfer(const SymbolCall &SC, const Facts &F, Reporter &R) {
  const ArrayRef<Sink> Ends = SC.Address.Sinks;
  if (const FunctionDecl *Setter = SC.C.At->In->outermost().function();
      SC.isUpload() && isMerged(Setter))
    R.report(*SC.Symbol, SC.Var,
             "each file has its own copy of " + described(*SC.Var, F) +
                 ", but the linker keeps one body of " + quoted(*Setter) +
                 "; the upload reaches only one of the copies")
        .Holds = Proviso::UploadIsMerged;
  if (SC.isUpload() || llvm::any_of(Ends, std::mem_fn(&Sink::uploads)))
    R.report(*SC.Symbol, SC.Var,
             "upload to this file's copy of " + described(*SC.Var, F) +
                 "; kernels in another file use a copy that is never set")
        .Holds = Proviso::UploadIsMissed;
  else if (SC.isCopy() || llvm::any_of(Ends, std::mem_fn(&Sink::isCopy)))
    R.report(*SC.Symbol, SC.Var,
             "download from this file's copy of " + described(*SC.Var, F) +
                 "; the kernels that write it are in another file, which has "
                 "its own")
        .Holds = Proviso::DownloadIsMissed;
}

void checkSeparateCopies(const Facts &F, Reporter &R) {
  for (const VarDecl *Var : F.variables()) {
    const bool IsPrivate =
        isDefinedHere(*Var) &&
        F.context().getSourceManager().isInMainFile(Var->getLocation());
    const std::optional<FileCopy> Copy =
        IsPrivate ? std::nullopt : fileCopyOf(*Var, F);
    if (!Copy)
      continue;
    if (!isDefinedHere(*Var)) {
      if (Copy->KernelsUse || Copy->HostSets || Copy->HostGets)
        R.report(*Var, described(*Var, F) +
                           " is 'extern', but the file is compiled without "
                           "relocatable device code; it gets a copy of its own")
            .note(Var->getLocation(),
                  "build with -rdc=true, or use the variable only in the file "
                  "that defines it");
    } else {
      for (const SymbolCall *SC : F.callsOf(*Var))
        if (SC->C.At->In->Live)
          checkTransfer(*SC, F, R);
    }
  }
}

} // namespace cusym
