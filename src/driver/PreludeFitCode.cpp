// The part of PreludeFit that concerns declarations.
#include "cusym/runtime/Libraries.h"
#include "driver/LibraryBodies.h"
#include "driver/PreludeFit.h"
#include "summary/Names.h"
#include "clang/ASTMatchers/ASTMatchFinder.h"

using namespace clang;
using namespace clang::ast_matchers;

namespace cusym {

/// Whether a call of the operator \p Function finds it through the type of an
/// argument, wherever it is declared.
static bool isFoundByOperand(const FunctionDecl &Function) {
  return llvm::any_of(Function.parameters(), [](const ParmVarDecl *Parameter) {
    const QualType Type = Parameter->getType().getNonReferenceType();
    const Decl *Class = Type->getAsTagDecl();
    if (const auto *Instance = Type->getAs<TemplateSpecializationType>();
        Instance && !Class)
      Class = Instance->getTemplateName().getAsTemplateDecl();
    return Class &&
           (!isLibrary(*Class) ||
            Class->getDeclContext()->getRedeclContext()->isTranslationUnit());
  });
}

class PreludeFit::CodeChecker : public MatchFinder::MatchCallback {
public:
  CodeChecker(PreludeFit &Fit, const SourceManager &SM) : Fit(Fit), SM(SM) {}

  bool isBefore(SourceLocation At, SourceLocation Include) const {
    return At.isValid() && Include.isValid() &&
           SM.isBeforeInTranslationUnit(SM.getExpansionLoc(At), Include);
  }
  bool isEarly(SourceLocation At) const { return isBefore(At, Fit.LastDue); }

  /// Checks that what is declared at \p Target may be seen at \p Use.
  void checkUse(SourceLocation Target, SourceLocation Use) {
    if (const std::optional<uint32_t> Header = undueHeader(Target, Use))
      Fit.reject(*Header);
  }

  /// Checks that no header which is due later could have met \p D.
  void checkDeclaration(const Decl &D, bool IsGlobal) {
    if (D.isImplicit() || isLibrary(D) || !isEarly(D.getBeginLoc()))
      return;
    if (const auto *Using = dyn_cast<UsingDirectiveDecl>(&D)) {
      if (!IsGlobal || !Nominated.insert(Using->getNominatedNamespace()).second)
        return;
      for (const NamespaceDecl *Part :
           Using->getNominatedNamespace()->redecls())
        if (isLibrary(*Part))
          checkOpenNamespace(*Using);
        else
          checkMembers(*Part, true);
    } else if (const auto *Namespace = dyn_cast<NamespaceDecl>(&D)) {
      checkMembers(*Namespace, IsGlobal && (Namespace->isInline() ||
                                            Namespace->isAnonymousNamespace()));
    } else if (const auto *Block = dyn_cast<LinkageSpecDecl>(&D)) {
      checkMembers(*Block, IsGlobal);
    } else if (const auto *Named = dyn_cast<NamedDecl>(&D)) {
      checkName(*Named, IsGlobal && !Named->isCXXClassMember());
    }
  }

  void checkMembers(const DeclContext &Scope, bool IsGlobal) {
    for (const Decl *Member : Scope.noload_decls())
      checkDeclaration(*Member, IsGlobal);
  }

  void run(const MatchFinder::MatchResult &Match) override {
    const auto *Ref = Match.Nodes.getNodeAs<DeclRefExpr>("use");
    const Decl *Target =
        Ref ? Ref->getFoundDecl() : Match.Nodes.getNodeAs<Decl>("target");
    const SourceLocation Use =
        Ref ? Ref->getLocation()
            : Match.Nodes.getNodeAs<TypeLoc>("use")->getBeginLoc();
    if (const FunctionDecl *Function = Target->getAsFunction();
        Function && Function->getPrimaryTemplate())
      Target = Function->getPrimaryTemplate();
    // A member comes with its class, and a default argument with its function.
    // A built-in function is declared wherever it is first used.
    if (!Target->getDeclContext()->getRedeclContext()->isRecord() &&
        !(isa<FunctionDecl>(Target) &&
          Target->getCanonicalDecl()->isImplicit()) &&
        llvm::all_of(Target->redecls(),
                     [&](const Decl *Each) {
                       return undueHeader(Each->getLocation(), Use).has_value();
                     }) &&
        !SM.isInSystemHeader(SM.getExpansionLoc(Use)))
      checkUse(Target->getLocation(), Use);
  }

private:
  /// The number of \p File in the prelude's graph. The first prelude's headers
  /// have none; they are read from the command line.
  std::optional<uint32_t> headerOf(FileID File) const {
    FileID Top = File;
    while (SM.getIncludeLoc(Top).isValid() && SM.getFileEntryRefForID(Top) &&
           SM.isInSystemHeader(SM.getLocForEndOfFile(Top)))
      Top = SM.getFileID(SM.getIncludeLoc(Top));
    if (!SM.getFileEntryRefForID(Top) || !SM.getFileEntryRefForID(File))
      return std::nullopt;
    // A header with no guard, such as <assert.h>, declares the same each time.
    const std::string Path = pathOf(File, SM);
    std::optional<uint32_t> First;
    for (const auto &[I, Header] : llvm::enumerate(Fit.Graph.Headers))
      if (Header.Path == Path &&
          (!First || isBefore(Fit.DueAt[I], Fit.DueAt[*First])))
        First = I;
    return First;
  }

  /// The header that holds \p Target, if that is not due at \p Use.
  std::optional<uint32_t> undueHeader(SourceLocation Target,
                                      SourceLocation Use) {
    if (Target.isInvalid() || !SM.isLoadedSourceLocation(Target))
      return std::nullopt;
    const auto [Entry, IsNew] =
        Headers.try_emplace(SM.getFileID(SM.getExpansionLoc(Target)));
    if (IsNew)
      Entry->second = headerOf(Entry->first);
    const std::optional<uint32_t> Header = Entry->second;
    return Header && isBefore(Use, Fit.DueAt[*Header]) ? Header : std::nullopt;
  }

  /// Only headers whose order is free are written to withstand \p Using.
  void checkOpenNamespace(const UsingDirectiveDecl &Using) {
    for (const auto &[Include, Root] :
         llvm::zip(Fit.Used.Includes, Fit.Graph.Roots))
      if (!Include.IsOrderFree &&
          isBefore(Using.getLocation(), Fit.DueAt[Root]))
        return Fit.reject(Root);
  }

  /// Whatever is in the way of a header and cannot be called leads to an error.
  void checkName(const NamedDecl &D, bool IsGlobal) {
    const FunctionDecl *Function = D.getAsFunction();
    const auto *Var = dyn_cast<VarDecl>(&D);
    const bool MeetsAll =
        Library.extendsLibrary(D) ||
        (IsGlobal && Function && Function->isOverloadedOperator() &&
         !isFoundByOperand(*Function));
    bool IsSought = false;
    if (IsGlobal && D.getIdentifier() &&
        (Function || isa<UsingDecl>(D) ||
         (Var && Var->getType()->isRecordType())))
      for (const Prelude *P = &Fit.Used; P->Below; P = P->Below)
        IsSought |= P->Globals.contains(D.getName());
    if (!MeetsAll && !IsSought)
      return;
    for (const auto &[Header, At] : llvm::enumerate(Fit.DueAt))
      if (isBefore(D.getLocation(), At) &&
          (MeetsAll || Fit.Graph.Headers[Header].Calls.contains(D.getName())))
        return Fit.reject(Header);
  }

  PreludeFit &Fit;
  const SourceManager &SM;
  InstantiationFilter Library;
  llvm::DenseMap<FileID, std::optional<uint32_t>> Headers;
  llvm::DenseSet<const NamespaceDecl *> Nominated;
};

void PreludeFit::checkDeclarations(ASTContext &Ctx) {
  if (LastDue.isValid())
    CodeChecker(*this, Ctx.getSourceManager())
        .checkMembers(*Ctx.getTranslationUnitDecl(), /*IsGlobal=*/true);
}

void PreludeFit::checkFix(SourceLocation At) {
  const CodeChecker Checker(*this, PP.getSourceManager());
  if (Checker.isEarly(At))
    reject(llvm::find_if(DueAt,
                         [&](SourceLocation Include) {
                           return Checker.isBefore(At, Include);
                         }) -
           DueAt.begin());
}

void PreludeFit::checkUses(ASTContext &Ctx, const ErrorLog &Errors) {
  CodeChecker Checker(*this, Ctx.getSourceManager());
  std::vector<Decl *> Early;
  for (Decl *D : Ctx.getTranslationUnitDecl()->noload_decls())
    if (!D->isImplicit() && !D->isFromASTFile() && !isLibrary(*D) &&
        Checker.isEarly(D->getBeginLoc()))
      Early.push_back(D);
  if (Early.empty())
    return;
  // A header may have needed the code before it. And an error in that code,
  // such as an ambiguity, has a note at the declaration that caused it.
  for (const SourceLocation At : Errors.Places)
    Checker.checkUse(At, Early.front()->getBeginLoc());
  for (const SourceRange Note : Errors.Notes)
    Checker.checkUse(Note.getEnd(), Note.getBegin());

  MatchFinder Finder;
  Finder.addMatcher(declRefExpr().bind("use"), &Checker);
  Finder.addMatcher(
      traverse(TK_IgnoreUnlessSpelledInSource,
               typeLoc(loc(qualType(hasDeclaration(decl().bind("target")))))
                   .bind("use")),
      &Checker);
  Ctx.setTraversalScope(Early);
  Finder.matchAST(Ctx);
  Ctx.setTraversalScope({Ctx.getTranslationUnitDecl()});
}

} // namespace cusym
