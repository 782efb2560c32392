// Const data stays usable on both sides without a copy at run time.
#include "cusym/Spelling.h"
#include "rewrite/Guard.h"
#include "rewrite/Rewrite.h"
#include "clang/AST/ASTContext.h"
#include "clang/AST/DeclTemplate.h"
#include "clang/Lex/Preprocessor.h"

using namespace clang;

namespace cusym {

/// The one word \p Word among the specifiers of \p Var, if they serve no other
/// declarator.
static std::optional<Span> specifier(const VarDecl &Var, StringRef Word,
                                     const Survey &S) {
  const SourceLocation End = S.Src.expansion(Var.getEndLoc()).End;
  const std::optional<Token> Next = S.Src.nextToken(End);
  if (Var.getLocation().isMacroID() || Var.getPreviousDecl() ||
      Var.getMostRecentDecl() != &Var || !Next || Next->isNot(tok::semi))
    return std::nullopt;
  SmallVector<Span, 1> Found;
  bool IsShared = false;
  lexFrom(S.Src.preprocessor(), S.Src.expansion(Var.getBeginLoc()).Begin,
          [&](const Token &Tok) {
            if (!(Tok.getLocation() < Var.getLocation()))
              return false;
            IsShared |= Tok.isOneOf(tok::comma, tok::star, tok::l_brace);
            if (Tok.is(tok::raw_identifier) && Tok.getRawIdentifier() == Word)
              Found.push_back({Tok.getLocation(), Tok.getEndLoc()});
            return true;
          });
  return Found.size() == 1 && !IsShared ? std::optional(Found[0])
                                        : std::nullopt;
}

static Proposal replaceSpecifier(const Misuse &M, Span Where, std::string Text,
                                 StringRef What) {
  auto Apply = [Where, Text = std::move(Text)](Editor &E) {
    E.replace(Where, Text);
  };
  return {{{Rewrite::Declaration, M.At, Apply, 0, false, Where}}, What.str()};
}

static Span withBlanksAfter(Span Word, const Source &Src) {
  const StringRef Rest = Src.after(Word.End);
  return {Word.Begin, Word.End.getLocWithOffset(static_cast<int>(
                          Rest.size() - Rest.ltrim(" \t").size()))};
}

/// Whether constexpr would make compilers fold the read \p U.
static bool isElementLoad(const Use &U) {
  const Node *N = U.Ref;
  while (N->Parent &&
         (N->Parent->is<ParenExpr, ArraySubscriptExpr, MemberExpr>() ||
          (N->Parent->isCast(CK_ArrayToPointerDecay) &&
           N->Parent->parentAs<ArraySubscriptExpr>())))
    N = N->Parent;
  return N->Parent && N->Parent->isCast(CK_LValueToRValue);
}

Proposal rewriteConst(const Misuse &M, const Survey &S) {
  const VarDecl &Var = *M.Var;
  if (M.Is == Mistake::ConstUpload) {
    const std::optional<Span> Const = specifier(Var, "const", S);
    if (!Const)
      return Proposal::refuse("declare the variable without 'const'");
    Proposal P = replaceSpecifier(M, withBlanksAfter(*Const, S.Src), "",
                                  "declare the variable without 'const'");
    P.IsGuess = true;
    return P;
  }

  const ArrayRef<const Use *> Uses = S.A.usesOf(Var);
  const bool OnlyRead = llvm::all_of(Uses, [](const Use *U) {
    return llvm::all_of(U->Ends.Fates, [](const Fate &F) {
      return F.Is == Fate::Read || F.Is == Fate::LibraryRead ||
             F.Is == Fate::Compared ||
             (F.Is == Fate::CopySource && F.Expected == Fate::Placement::Host);
    });
  });
  const Expr *Init = Var.getInit();
  const bool IsUploaded =
      llvm::any_of(S.A.symbolCalls(), [&](const SymbolCall &SC) {
        return SC.Goes == SymbolCall::Upload && SC.Key && SC.Key->Var == &Var;
      });
  if (!Init || IsUploaded || isa<VarTemplateSpecializationDecl>(Var) ||
      Var.hasExternalFormalLinkage())
    return Proposal::refuse("keep a second copy of the data for the host");
  const bool AllFold = llvm::all_of(Uses, [](const Use *U) {
    return isElementLoad(*U) || llvm::none_of(U->Ends.Fates, [](const Fate &F) {
             return F.isHostAccess() || F.isCopy();
           });
  });
  if (const std::optional<Span> Const = specifier(Var, "const", S);
      Const && AllFold && S.Ctx.getLangOpts().CPlusPlus11 &&
      Var.getType()->isLiteralType(S.Ctx) && Var.hasConstantInitialization())
    return replaceSpecifier(
        M, *Const, "constexpr",
        "make the data constexpr, which both sides can read");

  // Another file that includes the declaration may need it as a symbol.
  const std::optional<Span> Space =
      specifier(Var, keywordOf(S.A.spaceOf(Var)), S);
  if (!Space || !OnlyRead || !S.Src.manager().isInMainFile(Space->Begin))
    return Proposal::refuse("keep a second copy of the data for the host");
  const std::string Newline = S.Src.newline(Space->Begin).str();
  const Span Start{S.Src.expansion(Var.getBeginLoc()).Begin,
                   withBlanksAfter(*Space, S.Src).End};
  if (!S.Src.startsLine(Start.Begin))
    return Proposal::refuse("keep a second copy of the data for the host");
  const std::string Indent = S.Src.indentation(Start.Begin).str();
  return replaceSpecifier(M, Start,
                          "#ifdef __CUDA_ARCH__" + Newline + Indent +
                              S.Src.text(*Space).str() + Newline + Indent +
                              "#endif" + Newline + Indent +
                              S.Src.text({Start.Begin, Space->Begin}).str(),
                          "make the data an ordinary constant for the host");
}

} // namespace cusym
