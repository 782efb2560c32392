#include "cusym/simulation/Users.h"
#include "cusym/ast/Spelling.h"
#include "simulation/Unparsed.h"
#include "clang/AST/ASTContext.h"

using namespace clang;

namespace cusym::simulation {

static VariableUsers usersOf(const VarDecl &Var, const Facts &F,
                             const UnparsedText &Unparsed) {
  VariableUsers Own;
  bool Escapes = false;
  Own.StartsUnset = startsUnset(Var);
  Own.IsImported = !isDefinedHere(Var) && !isLibrary(Var) &&
                   !Var.getType().isConstQualified() &&
                   (F.spaceOf(Var) == MemorySpace::Constant ||
                    Var.getType()->isPointerType());
  llvm::DenseSet<const Node *> Reading;
  for (const SymbolCall *SC : F.callsOf(Var))
    if (SC->Key &&
        (SC->Does == Operation::Download || SC->Does == Operation::LookUpSize))
      Reading.insert(SC->Key->Root);
  for (const Node *Ref : F.index().references(&Var)) {
    if (Ref->In->OnHost && !Reading.contains(Ref))
      Own.Writers.insert(Ref->In);
    if (Ref->In->Declared == Side::Host)
      continue;
    // The initialiser of another variable lets any code use the address.
    Escapes |= !Ref->In->function();
    Own.Readers.insert(Ref->In);
    const Access A = accessTo(widestPart(*Ref));
    if (F.spaceOf(Var) == MemorySpace::Device && A.mayChange())
      Own.DeviceWriters.insert(Ref->In);
    if (A.stores())
      Own.Storers.insert(Ref->In);
  }
  // Any other use of its shadow draws a report of its own, or may be an upload.
  for (const Use *U : F.usesOf(Var))
    Escapes |= U->Ends.Escapes || U->Ends.Sinks.empty() ||
               llvm::any_of(U->Ends.Sinks, [](const Sink &End) {
                 return End.Kind != Sink::Symbol;
               });
  Own.Writers.set_union(Own.DeviceWriters);
  for (BodySet *Each :
       {&Own.Readers, &Own.DeviceWriters, &Own.Storers, &Own.Writers})
    addCallers(*Each, [](const CallEdge &) { return true; });
  Own.HasHiddenWriter = llvm::any_of(Own.Writers, [](const Body *B) {
    const auto *Method = dyn_cast<CXXMethodDecl>(B->Owner);
    // A library may run a constructor, a destructor or an operator.
    if (Method && !Method->getIdentifier() && !B->Creator && Method->isUsed())
      return true;
    return B->Live && (!B->function() || (Method && Method->isVirtual()) ||
                       llvm::any_of(B->Incoming, [](const CallEdge &E) {
                         return E.Kind != CallEdge::Direct && E.At->In->Live;
                       }));
  });
  Escapes |= Unparsed.maySet(Var, Own.Writers);
  Own.StartsUnset &= !Escapes;
  Own.IsExposed = Escapes || Own.HasHiddenWriter || !isDefinedHere(Var) ||
                  isLibrary(Var) || isLinkedAcrossFiles(Var) ||
                  llvm::any_of(Own.Writers, [](const Body *B) {
                    return B->Exported && !B->isMain();
                  });
  return Own;
}

Users findUsers(const Facts &F, const UnparsedText &Unparsed) {
  Users All;
  for (const VarDecl *Var : F.variables())
    if (F.spaceOf(*Var) == MemorySpace::Device ||
        F.spaceOf(*Var) == MemorySpace::Constant)
      All.insert({Var, usersOf(*Var, F, Unparsed)});
  return All;
}

/// Whether a header whose code was not read names one of \p Names, where it
/// may be in a body or an initialiser.
static bool isNamedByUnreadCode(const llvm::StringSet<> &Names,
                                const DeclContext &Scope, const Facts &F) {
  const SourceManager &SM = F.context().getSourceManager();
  return llvm::any_of(Scope.decls(), [&](const Decl *D) {
    if (!F.index().isOutOfScope(*D) || D->isImplicit())
      return false;
    if (isa<NamespaceDecl, LinkageSpecDecl>(D))
      return isNamedByUnreadCode(Names, *cast<DeclContext>(D), F);
    SourceRange Text = D->getSourceRange();
    const FunctionDecl *Function = D->getAsFunction();
    if (const auto *Var = dyn_cast<VarDecl>(D))
      Text = Var->hasInit() ? Var->getInit()->getSourceRange() : SourceRange();
    else if (Function && !Function->isThisDeclarationADefinition())
      return false;
    // Clang does not note where a body that it skips ends.
    else if (Function && Function->hasSkippedBody())
      Text.setEnd(SM.getLocForEndOfFile(
          SM.getFileID(SM.getExpansionLoc(D->getLocation()))));
    return mentions(F.preprocessor(), Text, [&](StringRef Word) {
      return Word == "##" || Names.contains(Word);
    });
  });
}

/// Whether text that was not parsed names \p Var, or one of its writers: text
/// that an #if may leave out, or a header that the front end holds back.
static bool mayBeSetByUnparsedText(const VarDecl &Var, const VariableUsers &Own,
                                   const Facts &F) {
  llvm::StringSet<> Names{Var.getName()};
  bool IsInUnreadHeader = F.index().isOutOfScope(*Var.getFirstDecl());
  for (const Body *B : Own.Writers)
    if (B->Owner->getIdentifier() && !Own.Readers.contains(B)) {
      Names.insert(B->Owner->getName());
      IsInUnreadHeader |= F.index().isOutOfScope(*B->Owner->getCanonicalDecl());
    }
  if (IsInUnreadHeader &&
      isNamedByUnreadCode(Names, *F.context().getTranslationUnitDecl(), F))
    return true;
  const SourceManager &SM = F.context().getSourceManager();
  const FileID Main = SM.getMainFileID();
  std::vector<SourceRange> Texts{
      {SM.getLocForStartOfFile(Main), SM.getLocForEndOfFile(Main)}};
  for (const Body &B : F.index().bodies())
    if (B.OnHost && !SM.isInMainFile(B.Owner->getLocation()))
      Texts.push_back(B.Owner->getSourceRange());
  auto IsParsed = [&](SourceRange Branch) {
    return llvm::any_of(F.index().bodies(), [&](const Body &B) {
      return B.any([&](const Node &N) {
        const SourceLocation Loc = SM.getExpansionLoc(N.S->getBeginLoc());
        return Branch.getBegin() < Loc && Loc < Branch.getEnd();
      });
    });
  };
  for (const SourceRange Text : Texts)
    for (const Conditional &If : F.conditionals().within(Text))
      for (const SourceLocation Start : If.Branches)
        if (const SourceRange Branch = If.branchAt(Start);
            !If.IsComment &&
            mentions(F.preprocessor(), Branch,
                     [&](StringRef Word) { return Names.contains(Word); }) &&
            !IsParsed(Branch))
          return true;
  return false;
}

Setters settersOf(const VarDecl &Var, const VariableUsers &Own,
                  const Body &Entry, const Facts &F) {
  if (mayBeSetByUnparsedText(Var, Own, F))
    return Setters::Unknown;
  bool IsNamedElsewhere = false;
  auto Ask = [&](const NamedDecl &D) {
    const ExternalUses *Far = F.others().usesOf(D, ExternalUses::Mentions);
    IsNamedElsewhere |= Far && Far->IsMentioned;
    return Far;
  };
  // An upload to another file's copy is a fault of that file.
  const ExternalUses *Far = Ask(Var);
  bool IsSure = Far ? !Far->IsMentioned : !isLinkedAcrossFiles(Var);
  bool HasOwnWriter = isPublished(Var);
  for (const Body *B : Own.Writers) {
    if (!B->Exported || !B->function() || B->function()->isMain())
      continue;
    // Callers in other languages are not seen, nor all that do not name it.
    const auto *Method = dyn_cast<CXXMethodDecl>(B->Owner);
    Far = B->function()->isExternC() || !B->Owner->getIdentifier() ||
                  (Method && Method->isVirtual())
              ? nullptr
              : Ask(*B->Owner);
    IsSure &= Far && !Far->IsMentioned;
    HasOwnWriter = true;
  }
  // The users of a library make the calls that its own files do not.
  if (HasOwnWriter && !Entry.function()->isMain()) {
    Far = Ask(*Entry.Owner);
    IsSure &= Far && Far->IsMentionedWithMain;
  }
  return IsSure             ? Setters::AllSeen
         : IsNamedElsewhere ? Setters::InOtherFiles
                            : Setters::Unknown;
}

} // namespace cusym::simulation
