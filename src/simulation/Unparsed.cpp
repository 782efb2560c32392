#include "simulation/Unparsed.h"
#include "cusym/ast/Spelling.h"
#include "clang/AST/ASTContext.h"

using namespace clang;

namespace cusym::simulation {

static SourceRange writtenRange(SourceRange Range, const SourceManager &SM) {
  return SM.getExpansionRange(Range).getAsRange();
}

static bool covers(SourceRange Range, SourceLocation Loc) {
  return Range.getBegin() <= Loc && Loc <= Range.getEnd();
}

/// Whether \p N is a block whose statements each have text of their own.
static bool isWrittenBlock(const Node &N) {
  return N.is<CompoundStmt>() && N.S->getBeginLoc().isFileID() &&
         N.S->getEndLoc().isFileID() && N.S->getBeginLoc() < N.S->getEndLoc();
}

/// The words of code between the tokens at \p After and \p Before, if any. A
/// branch of an #if with neither code nor an error is one that was not taken.
SourceRange UnparsedText::wordsBetween(SourceLocation After,
                                       SourceLocation Before) const {
  auto IsSkipped = [&](SourceLocation At) {
    const Conditional *If = F.conditionals().around(At);
    if (!If)
      return false;
    const SourceRange Branch = If->branchAt(At);
    return After < Branch.getBegin() && Branch.getEnd() < Before &&
           llvm::lower_bound(Errors, Branch.getBegin()) ==
               llvm::lower_bound(Errors, Branch.getEnd());
  };
  SourceRange Words;
  bool IsDirective = false;
  lexFrom(F.preprocessor(), After, [&](const Token &Tok) {
    const SourceLocation At = Tok.getLocation();
    if (Tok.isAtStartOfLine())
      IsDirective = Tok.is(tok::hash);
    if (Tok.is(tok::raw_identifier) && !IsDirective && After < At &&
        At < Before && !IsSkipped(At))
      Words = {Words.isValid() ? Words.getBegin() : At, At};
    return At < Before;
  });
  return Words;
}

UnparsedText::UnparsedText(const Facts &F, ArrayRef<SourceLocation> Given)
    : F(F), SM(F.context().getSourceManager()) {
  if (Given.empty())
    return;
  for (const SourceLocation Each : Given)
    Errors.push_back(SM.getExpansionLoc(Each));
  // A function may be invalid for an error that lies elsewhere.
  for (const auto &[Owner, Where] : F.index().unfollowed().all())
    if (Owner->isInvalidDecl() || Where.What == Obstacle::NotParsed)
      Errors.push_back(SM.getExpansionLoc(Owner->getLocation()));
  llvm::sort(Errors);
  std::vector<SourceRange> Parsed;
  for (const Body &B : F.index().bodies()) {
    const SourceRange Whole = writtenRange(B.Owner->getSourceRange(), SM);
    const Node &Code = *B.Roots.back();
    Parsed.push_back(Whole);
    // An error in the head of a plain function hides none of its code.
    if (llvm::count_if(B.Roots, [&](const Node *N) { return isBroken(*N); }) ||
        ((isa<CXXConstructorDecl>(B.Owner) || !isWrittenBlock(Code)) &&
         hasError(Whole, Code)))
      keep(Broken, Code, Whole);
  }
  for (const VarDecl *Var : F.index().globals())
    if (!Var->getInit())
      Parsed.emplace_back(SM.getExpansionLoc(Var->getLocation()));
  // Clang may skip any amount of text around an error outside the bodies.
  llvm::DenseSet<SourceLocation> Kept;
  for (const SourceLocation Error : Errors) {
    if (llvm::any_of(Parsed,
                     [&](SourceRange Each) { return covers(Each, Error); }))
      continue;
    if (const char First = *SM.getCharacterData(Error);
        First == '"' || First == '<') {
      if (First == '"')
        MissingHeaders.push_back(Error);
      continue;
    }
    const FileID File = SM.getFileID(Error);
    SourceRange Around(SM.getLocForStartOfFile(File),
                       SM.getLocForEndOfFile(File));
    for (const SourceRange Each : Parsed)
      if (Each.getEnd() < Error)
        Around.setBegin(std::max(Around.getBegin(), Each.getEnd()));
      else
        Around.setEnd(std::min(Around.getEnd(), Each.getBegin()));
    if (Kept.insert(Around.getBegin()).second)
      Texts.push_back({wordsBetween(Around.getBegin(), Around.getEnd()), true});
  }
}

/// Whether an error lies in \p In, and in none of the blocks of \p Outside.
bool UnparsedText::hasError(SourceRange In, const Node &Outside) const {
  return In.isValid() &&
         std::any_of(
             llvm::lower_bound(Errors, In.getBegin()),
             llvm::upper_bound(Errors, std::max(In.getBegin(), In.getEnd())),
             [&](SourceLocation Error) {
               return !Outside.any([&](const Node &N) {
                 return isWrittenBlock(N) &&
                        covers(N.S->getSourceRange(), Error);
               });
             });
}

/// Whether \p N has a fault outside its blocks, which are scanned on the way.
bool UnparsedText::isBroken(const Node &N) {
  if (isWrittenBlock(N)) {
    scanBlock(N);
    return false;
  }
  if (llvm::count_if(N.Children,
                     [&](const Node *Part) { return isBroken(*Part); }))
    return true;
  auto IsInvalid = [](QualType Type) {
    const RecordDecl *Class =
        Type->getBaseElementTypeUnsafe()->getAsRecordDecl();
    return Type->containsErrors() || (Class && Class->isInvalidDecl());
  };
  if (const auto *Declares = N.as<DeclStmt>())
    return llvm::any_of(Declares->decls(), std::mem_fn(&Decl::isInvalidDecl));
  // Clang puts an empty statement in the place of one that it drops.
  if (const SourceLocation At = N.S->getBeginLoc(); N.is<NullStmt>())
    return At.isValid() && *SM.getCharacterData(At) != ';';
  return N.is<Expr>() && (N.expr()->containsErrors() ||
                          N.expr()->isTypeDependent() || IsInvalid(N.type()));
}

void UnparsedText::keep(llvm::DenseMap<const Node *, SourceRange> &Into,
                        const Node &At, SourceRange Range) {
  if (Range.isInvalid())
    return;
  Into[&At] = Range;
  Holders.insert(At.In);
  Texts.push_back({Range, At.In->Declared != Side::Device});
}

/// A statement that names an invalid declaration may be dropped with no error
/// of its own. Only the text between its neighbours shows that it was there.
void UnparsedText::scanBlock(const Node &Block) {
  SourceLocation Last = Block.S->getBeginLoc();
  for (const Node *Part : Block.Children) {
    const SourceRange Whole = writtenRange(Part->S->getSourceRange(), SM);
    keep(Before, *Part, wordsBetween(Last, Whole.getBegin()));
    Last = std::max({Last, Whole.getBegin(), Whole.getEnd()});
    while (Part->is<SwitchCase, LabelStmt>())
      Part = Part->Children.back();
    if (isBroken(*Part) || hasError(Whole, *Part))
      keep(Broken, *Part, Whole.isValid() ? Whole : Block.S->getSourceRange());
  }
  keep(AtEnd, Block, wordsBetween(Last, Block.S->getEndLoc()));
}

bool UnparsedText::mentionsIn(
    const ValueDecl &Owner, llvm::function_ref<bool(StringRef)> Matches) const {
  const SourceRange Whole = writtenRange(Owner.getSourceRange(), SM);
  if (llvm::none_of(Holders, [&](const Body *B) {
        return B->outermost().Owner == &Owner;
      }))
    return mentions(F.preprocessor(), Whole, Matches);
  return llvm::any_of(Texts, [&](const Text &Each) {
    return covers(Whole, Each.Range.getBegin()) &&
           mentions(F.preprocessor(), Each.Range, Matches);
  });
}

bool UnparsedText::maySet(const VarDecl &Var, const BodySet &Writers) const {
  if (llvm::any_of(MissingHeaders, [&](SourceLocation Include) {
        return SM.isBeforeInTranslationUnit(Var.getFirstDecl()->getLocation(),
                                            Include);
      }))
    return true;
  if (Texts.empty())
    return false;
  llvm::StringSet<> Names{Var.getName(), "##"};
  for (const Body *B : Writers)
    if (B->Owner->getIdentifier())
      Names.insert(B->Owner->getName());
  return llvm::any_of(Texts, [&](const Text &Each) {
    return (Each.IsOnHost || F.spaceOf(Var) == MemorySpace::Device) &&
           mentions(F.preprocessor(), Each.Range,
                    [&](StringRef Word) { return Names.contains(Word); });
  });
}

} // namespace cusym::simulation
