// Clang may drop faulty code with no trace, and an #if or an unused template
// hides more. So each name in the text is looked for in the AST, and the code
// that holds the others is unknown only for what those can name.
#include "cusym/ast/Spelling.h"
#include "summary/Builder.h"
#include "clang/AST/DeclTemplate.h"
#include "clang/Lex/Preprocessor.h"

using namespace clang;

namespace cusym::summary {

void UnreadText::note(SourceLocation Loc) {
  if (Loc.isValid())
    Known.insert(SM.getSpellingLoc(Loc));
}

void UnreadText::noteNames(const Stmt *S) {
  if (!S)
    return;
  if (const auto *Ref = dyn_cast<DeclRefExpr>(S))
    note(Ref->getLocation());
  else if (const auto *Member = dyn_cast<MemberExpr>(S))
    note(Member->getMemberLoc());
  for (const Stmt *Child : S->children())
    noteNames(Child);
}

void UnreadText::noteDeclarations(const DeclContext &Scope) {
  for (const Decl *D : Scope.noload_decls()) {
    if (isLibrary(*D))
      continue;
    if (const auto *Template = dyn_cast<TemplateDecl>(D);
        Template && Template->getTemplatedDecl())
      D = Template->getTemplatedDecl();
    // "lib::upload(gain);" passes for a declaration if there is no "lib".
    if (!D->isInvalidDecl() || !Scope.isFunctionOrMethod() ||
        isa<ParmVarDecl>(D))
      note(D->getLocation());
    if (const auto *Destructor = dyn_cast<CXXDestructorDecl>(D))
      note(Destructor->getNameInfo().getEndLoc());
    if (const auto *Function = dyn_cast<FunctionDecl>(D))
      for (const ParmVarDecl *Each : Function->parameters())
        note(Each->getLocation());
    if (const auto *Inner = dyn_cast<DeclContext>(D))
      noteDeclarations(*Inner);
  }
}

UnreadText::UnreadText(const Facts &F, bool HasErrors,
                       ArrayRef<SourceLocation> Errors)
    : F(F), SM(F.context().getSourceManager()), IsDamaged(HasErrors) {
  noteDeclarations(*F.context().getTranslationUnitDecl());
  for (const Body &B : F.index().bodies()) {
    // The device pass shows another version of some host code.
    if (B.Declared == Side::Host && !B.OnHost) {
      IsDamaged = true;
      continue;
    }
    for (const Node *Root : B.Roots)
      noteNames(Root->S);
    if (const auto *Constructor = dyn_cast<CXXConstructorDecl>(B.Owner))
      for (const CXXCtorInitializer *Init : Constructor->inits())
        note(Init->getMemberLocation());
  }
  // One of the project's headers that is missing may set what comes before it.
  for (const SourceLocation Error : Errors)
    for (const VarDecl *Var : F.variables())
      if (Error.isValid() && *SM.getCharacterData(Error) == '"' &&
          SM.isBeforeInTranslationUnit(Var->getLocation(), Error))
        Unread.insert(Var->getNameAsString());
  llvm::SetVector<FileID> Files;
  Files.insert(SM.getMainFileID());
  for (unsigned I = 0; I < SM.local_sloc_entry_size(); ++I)
    if (const SrcMgr::SLocEntry &Entry = SM.getLocalSLocEntry(I);
        Entry.isFile() && Entry.getFile().getContentCache().OrigEntry &&
        !SrcMgr::isSystem(Entry.getFile().getFileCharacteristic()))
      Files.insert(
          SM.getFileID(SourceLocation::getFromRawEncoding(Entry.getOffset())));
  // A header that is included again has only its guard read.
  llvm::DenseSet<const FileEntry *> Met;
  for (const FileID File : Files)
    if (Met.insert(SM.getFileEntryForID(File)).second)
      read(File);
}

/// Whether \p Loc is in a branch of an #if that has nothing of the AST.
bool UnreadText::isSkipped(SourceLocation Loc) const {
  const Conditional *If = F.conditionals().around(Loc);
  if (!If)
    return false;
  const SourceRange Branch = If->branchAt(Loc);
  const auto First = Known.lower_bound(Branch.getBegin());
  return First == Known.end() || Branch.getEnd() < *First;
}

static bool mayBeCalled(StringRef Word, const Facts &F) {
  const IdentifierInfo &Name = *F.preprocessor().getIdentifierInfo(Word);
  return !Name.isKeyword(F.context().getLangOpts()) &&
         !Name.hadMacroDefinition();
}

void UnreadText::read(FileID File) {
  // No assignment can set a constant.
  auto IsConstant = [&](StringRef Word) {
    return llvm::any_of(F.variables(), [&](const VarDecl *Var) {
      return F.spaceOf(*Var) == MemorySpace::Constant && Var->getName() == Word;
    });
  };
  Token Last;
  Last.startToken();
  bool IsSymbol = false, InDirective = false;
  lexFrom(
      F.preprocessor(), SM.getLocForStartOfFile(File), [&](const Token &Tok) {
        if (Tok.is(tok::comment))
          return true;
        // A string may name a variable for the driver API.
        if (IsSymbol && Tok.is(tok::string_literal))
          Unread.emplace(
              StringRef(Tok.getLiteralData(), Tok.getLength()).trim('"'));
        if (Last.is(tok::raw_identifier) && !Known.count(Last.getLocation())) {
          const std::string Word = Last.getRawIdentifier().str();
          // Only what stands whole, or is called, can be set.
          const Conditional *If = F.conditionals().around(Last.getLocation());
          if ((IsSymbol ||
               Tok.isOneOf(tok::comma, tok::r_paren, tok::l_paren, tok::less,
                           tok::semi) ||
               (Tok.is(tok::equal) && !IsConstant(Word))) &&
              !(If && If->IsComment))
            Unread.insert(Word);
          if (IsDamaged && !InDirective && !isSkipped(Last.getLocation())) {
            Unparsed[Word].push_back(Last.getLocation());
            // A keyword, a macro or a type has no node in any case.
            if (Tok.isOneOf(tok::l_paren, tok::less, tok::lesslessless) &&
                mayBeCalled(Word, F))
              UnparsedCalls.insert(Last.getLocation());
          }
        }
        if (Tok.isAtStartOfLine())
          InDirective = Tok.is(tok::hash);
        if (Tok.is(tok::raw_identifier))
          IsSymbol |= Tok.getRawIdentifier().contains("Symbol") ||
                      Tok.getRawIdentifier().contains("GetGlobal");
        IsSymbol &= Tok.isNot(tok::semi);
        Last = Tok;
        return true;
      });
}

bool UnreadText::names(const VarDecl &Local) const {
  const auto Places = Local.getIdentifier()
                          ? Unparsed.find(Local.getName().str())
                          : Unparsed.end();
  if (Places == Unparsed.end())
    return false;
  const CharSourceRange Scope = SM.getExpansionRange(
      cast<Decl>(Local.getDeclContext())->getSourceRange());
  return llvm::any_of(Places->second, [&](SourceLocation Each) {
    return Scope.getBegin() < Each && Each < Scope.getEnd();
  });
}

SmallVector<SourceLocation, 0> UnreadText::callsIn(SourceRange Range) const {
  const CharSourceRange Scope = SM.getExpansionRange(Range);
  return {
      UnparsedCalls.upper_bound(Scope.getBegin()),
      UnparsedCalls.upper_bound(std::max(Scope.getBegin(), Scope.getEnd()))};
}

void UnreadText::addTo(FileSummary &Summary) const {
  Summary.Unread.assign(Unread.begin(), Unread.end());
  llvm::append_range(Summary.Unparsed, llvm::make_first_range(Unparsed));
}

} // namespace cusym::summary
