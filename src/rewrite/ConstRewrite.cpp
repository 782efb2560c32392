// Const data stays usable on both sides without a copy at run time.
#include "cusym/ast/Spelling.h"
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

static Proposal replaceSpecifier(const Node &At, Span Where, std::string Text,
                                 StringRef What) {
  auto Apply = [Where, Text = std::move(Text)](Editor &E) {
    E.replace(Where, Text);
  };
  return {{{Rewrite::Declaration, &At, Apply, 0, false, Where}}, What.str()};
}

static Span withBlanksAfter(Span Word, const Source &Src) {
  const StringRef Rest = Src.after(Word.End);
  return {Word.Begin, Word.End.getLocWithOffset(static_cast<int>(
                          Rest.size() - Rest.ltrim(" \t").size()))};
}

/// Whether constexpr would make compilers fold the read \p U.
static bool isElementLoad(const Use &U, const Facts &F) {
  const Node &Part = widestPart(*U.Ref);
  const Node *Load = accessTo(Part).Operation;
  const std::optional<AccessPath> Path = objectPath(Part, F, Aliases::Stop);
  return Load && Load->isCast(CK_LValueToRValue) && Path &&
         llvm::all_of(Path->Steps, [](const PathStep &Step) {
           return Step.At->is<ArraySubscriptExpr, MemberExpr>();
         });
}

Proposal dropConst(const VarDecl &Var, const Node &At, const Survey &S) {
  constexpr llvm::StringLiteral What = "declare the variable without 'const'";
  const std::optional<Span> Const = specifier(Var, "const", S);
  return Const ? replaceSpecifier(At, withBlanksAfter(*Const, S.Src), "", What)
               : Proposal::refuse(What);
}

Proposal rewriteConstData(const Use &Read, const Survey &S) {
  const VarDecl &Var = *Read.Var;
  const ArrayRef<const Use *> Uses = S.Known.usesOf(Var);
  const bool OnlyRead = llvm::all_of(Uses, [](const Use *U) {
    return llvm::all_of(U->Ends.Sinks, [](const Sink &F) {
      return F.Kind == Sink::Read || F.Kind == Sink::LibraryRead ||
             F.Kind == Sink::Compared ||
             (F.Kind == Sink::CopySource &&
              F.Expected == Sink::Placement::Host);
    });
  });
  const Expr *Init = Var.getInit();
  const bool IsUploaded =
      llvm::any_of(S.Known.callsOf(Var), std::mem_fn(&SymbolCall::isUpload));
  if (!Init || IsUploaded || isa<VarTemplateSpecializationDecl>(Var) ||
      Var.hasExternalFormalLinkage())
    return Proposal::refuse("keep a second copy of the data for the host");
  const bool AllFold = llvm::all_of(Uses, [&](const Use *U) {
    return isElementLoad(*U, S.Known) ||
           llvm::none_of(U->Ends.Sinks, [](const Sink &F) {
             return F.isHostAccess() || F.isCopy();
           });
  });
  if (const std::optional<Span> Const = specifier(Var, "const", S);
      Const && AllFold && S.Ctx.getLangOpts().CPlusPlus11 &&
      Var.getType()->isLiteralType(S.Ctx) && Var.hasConstantInitialization())
    return replaceSpecifier(
        *Read.Ref, *Const, "constexpr",
        "make the data constexpr, which both sides can read");

  // Another file that includes the declaration may need it as a symbol.
  const std::optional<Span> Space =
      specifier(Var, keywordOf(S.Known.spaceOf(Var)), S);
  if (!Space || !OnlyRead || !S.Src.manager().isInMainFile(Space->Begin))
    return Proposal::refuse("keep a second copy of the data for the host");
  const std::string Newline = S.Src.newline(Space->Begin).str();
  const Span Start{S.Src.expansion(Var.getBeginLoc()).Begin,
                   withBlanksAfter(*Space, S.Src).End};
  if (!S.Src.startsLine(Start.Begin))
    return Proposal::refuse("keep a second copy of the data for the host");
  const std::string Indent = S.Src.indentation(Start.Begin).str();
  return replaceSpecifier(*Read.Ref, Start,
                          "#ifdef __CUDA_ARCH__" + Newline + Indent +
                              S.Src.text(*Space).str() + Newline + Indent +
                              "#endif" + Newline + Indent +
                              S.Src.text({Start.Begin, Space->Begin}).str(),
                          "make the data an ordinary constant for the host");
}

} // namespace cusym
