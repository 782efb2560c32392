#include "cusym/facts/Usage.h"
#include "clang/AST/ASTContext.h"

using namespace clang;

namespace cusym {

/// Whether a kernel that is launched leads to one of \p Users. In a file with
/// no `main`, other files may launch them.
static bool isLaunched(BodySet Users, const CodeIndex &Index) {
  addCallers(Users,
             [](const CallEdge &E) { return E.To->Declared != Side::Host; });
  return llvm::any_of(Users, [&](const Body *B) {
    if (B->Declared == Side::Host || !B->OnDevice)
      return false;
    return llvm::any_of(B->Incoming,
                        [&](const CallEdge &E) {
                          return E.At->In->Declared == Side::Host &&
                                 !staysOnHost(E);
                        }) ||
           (B->Declared == Side::Device && B->Exported &&
            (!Index.context().getSourceManager().isInMainFile(
                 B->Owner->getCanonicalDecl()->getLocation()) ||
             llvm::none_of(Index.bodies(), std::mem_fn(&Body::isMain))));
  });
}

Usage::Usage(const VarDecl &Var, const Facts &F) {
  for (const Use *U : F.usesOf(Var))
    for (const Sink &End : U->Ends.Sinks) {
      HasAddress |= End.needsDeviceMemory() || End.Kind == Sink::AnyMemory;
      if (End.needsDeviceMemory())
        continue;
      HostWrites |= End.writes();
      HostCopiesIn |= End.Kind == Sink::CopyDestination && End.api() &&
                      End.api()->Does == Operation::Copy;
      HostUpdates |= End.Kind == Sink::Update;
      HostReads |= End.mayReadOnHost() ||
                   (End.Kind == Sink::Update && !End.At->Parent->isDiscarded());
      BothWrite |= End.writes() && U->Ref->In->OnDevice;
    }
  for (const SymbolCall *SC : F.callsOf(Var)) {
    IsUploaded |= SC->isUpload();
    IsDownloaded |= SC->isCopy() && !SC->isUpload();
    HasAddress |= !SC->isCopy();
  }
  const bool IsWritable = F.spaceOf(Var) != MemorySpace::Constant;
  BodySet Users;
  for (const Node *Ref : F.index().references(&Var))
    if (Ref->In->Declared != Side::Host) {
      Users.insert(Ref->In);
      DeviceWrites |= IsWritable && accessTo(widestPart(*Ref)).mayChange();
    }
  const bool IsShared = isLinkedAcrossFiles(Var);
  DeviceWrites |= IsShared && IsWritable;
  DeviceUses = isLaunched(Users, F.index()) ||
               llvm::any_of(Users, [](auto *B) { return !B->function(); }) ||
               (IsShared && (Var.hasExternalStorage() ||
                             llvm::none_of(F.index().bodies(),
                                           std::mem_fn(&Body::isMain))));
}

} // namespace cusym
