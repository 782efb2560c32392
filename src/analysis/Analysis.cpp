#include "cusym/Analysis.h"
#include "analysis/ArchConditions.h"
#include "analysis/DeadCode.h"
#include "clang/AST/ASTContext.h"

using namespace clang;

namespace cusym {

/// Whether a wrapper makes \p U both the symbol and the buffer of one copy.
static bool isBothSidesOfCopy(const Use &U) {
  llvm::SmallPtrSet<const Node *, 2> Calls;
  for (const Fate &F : U.Ends.Fates)
    if (F.Is == Fate::Symbol)
      Calls.insert(F.At->Parent);
  return llvm::any_of(U.Ends.Fates, [&](const Fate &F) {
    return F.isCopy() && Calls.contains(F.At->Parent);
  });
}

Analysis::Analysis(ASTContext &Ctx, Preprocessor &PP, const Matches &Found,
                   const ProjectFunctions &Project)
    : PP(PP), Project(Project), Arch(std::make_unique<ArchConditions>(PP)),
      Spaces(PP, *Arch), Index(Ctx, *Arch),
      Variables(Found.Variables.begin(), Found.Variables.end()) {
  for (const VarDecl *Var : Variables)
    for (const Node *Ref : Index.references(Var))
      if (Ref->In->OnHost && Ref->variable() && hasShadow(spaceOf(*Var)) &&
          !(Ref->In->Declared == Side::Both && isSwitchedOff(*Ref, Index))) {
        Uses.push_back({Ref, Var, follow(*Ref, Start::Object)});
        UsesOf[Var].push_back(&Uses.back());
        for (const Fate &F : Uses.back().Ends.Fates)
          if (F.Is == Fate::SymbolHolder)
            HoldsShadow[F.At] = Var;
          else if (F.Is == Fate::Symbol)
            IsShadow.insert(F.At);
        if (isBothSidesOfCopy(Uses.back()))
          Staged.insert(Var);
      }
  findSymbolCalls(Found);
  for (const SymbolCall &SC : SymbolCalls)
    judgeDeviceAddress(SC);
  for (const SymbolCall &SC : SymbolCalls) {
    judgeSymbol(SC);
    judgeCopy(SC);
  }
  for (const Use &U : Uses)
    judgeUse(U);
  for (const VarDecl *Var : Variables)
    judgeLinkage(*Var);
}

Analysis::~Analysis() = default;

ArrayRef<const Use *> Analysis::usesOf(const VarDecl &Var) const {
  const auto It = UsesOf.find(Var.getCanonicalDecl());
  return It == UsesOf.end() ? ArrayRef<const Use *>() : ArrayRef(It->second);
}

void Analysis::add(Misuse M) {
  const SourceManager &SM = context().getSourceManager();
  const bool IsUse = M.Is <= Mistake::HostConstRead;
  // All instances of a variable template are declared at one place.
  const auto [Entry, IsNew] = ByPlace.try_emplace(
      {SM.getFileLoc(M.Loc), IsUse ? -1 : static_cast<int>(M.Is),
       IsUse ? M.Var->getLocation() : SourceLocation()});
  if (IsNew) {
    Entry->second = &Misuses.emplace_back(std::move(M));
    return;
  }
  Misuse &First = *Entry->second;
  // Text that is both read and written is reported as the write.
  if (First.Is == Mistake::HostRead && M.Is == Mistake::HostWrite) {
    std::swap(First, M);
    std::swap(First.Twins, M.Twins);
  }
  First.Twins.push_back(std::move(M));
}

void Analysis::add(Mistake Is, const SymbolCall &In, const Node &At,
                   const VarDecl *Var, int64_t Room) {
  const SourceLocation Loc = At.S->getBeginLoc();
  add({Is,
       Loc.isValid() ? Loc : In.C.At->S->getBeginLoc(),
       &At,
       Var,
       nullptr,
       &In,
       std::nullopt,
       Room,
       {}});
}

} // namespace cusym
