#include "cusym/ast/Spelling.h"
#include "clang/Lex/Lexer.h"
#include "clang/Lex/Preprocessor.h"

using namespace clang;

namespace cusym {

void lexFrom(const Preprocessor &PP, SourceLocation Begin,
             llvm::function_ref<bool(const Token &)> Visit) {
  const SourceManager &SM = PP.getSourceManager();
  if (Begin.isInvalid() || !Begin.isFileID())
    return;
  const auto [File, Offset] = SM.getDecomposedLoc(Begin);
  const std::optional<StringRef> Text = SM.getBufferDataOrNone(File);
  if (!Text || Offset > Text->size())
    return;
  Lexer Raw(SM.getLocForStartOfFile(File), PP.getLangOpts(), Text->begin(),
            Text->begin() + Offset, Text->end());
  Raw.SetCommentRetentionState(true);
  Token Tok;
  do
    Raw.LexFromRawLexer(Tok);
  while (Tok.isNot(tok::eof) && Visit(Tok));
}

bool mentions(Preprocessor &PP, SourceRange Range,
              llvm::function_ref<bool(StringRef)> Matches) {
  if (Range.isInvalid())
    return false;
  const SourceRange Written =
      PP.getSourceManager().getExpansionRange(Range).getAsRange();
  llvm::SmallSetVector<const IdentifierInfo *, 16> Names;
  lexFrom(PP, Written.getBegin(), [&](const Token &Tok) {
    if (Written.getEnd() < Tok.getLocation())
      return false;
    if (Tok.is(tok::raw_identifier))
      Names.insert(PP.getIdentifierInfo(Tok.getRawIdentifier()));
    return true;
  });
  for (size_t I = 0; I < Names.size(); ++I) {
    if (Matches(Names[I]->getName()))
      return true;
    const MacroInfo *Macro =
        PP.getMacroDefinitionAtLoc(Names[I], Written.getBegin()).getMacroInfo();
    if (!Macro)
      continue;
    bool AfterComma = false;
    for (const Token &Tok : Macro->tokens()) {
      // ", ##__VA_ARGS__" only drops a comma.
      if (Tok.is(tok::hashhash) && !AfterComma && Matches("##"))
        return true;
      AfterComma = Tok.is(tok::comma);
      const IdentifierInfo *Name = Tok.getIdentifierInfo();
      if (Name && Macro->getParameterNum(Name) < 0)
        Names.insert(Name);
    }
  }
  return false;
}

} // namespace cusym
