#include "driver/Positions.h"
#include "summary/Names.h"
#include "support/Files.h"
#include "clang/AST/ASTContext.h"
#include "clang/Lex/Lexer.h"

using namespace clang;

namespace cusym {

Position positionOf(SourceLocation Loc, const ASTContext &Ctx) {
  const SourceManager &SM = Ctx.getSourceManager();
  Loc = SM.getFileLoc(Loc);
  const auto [File, Offset] = SM.getDecomposedLoc(Loc);
  const StringRef Text = SM.getBufferData(File);
  size_t Start = Offset - (SM.getColumnNumber(File, Offset) - 1);
  if (Start == 0 && Offset >= 3)
    Start = Text.size() - withoutMark(Text).size();
  Position At;
  At.File = pathOf(File, SM);
  At.Line = SM.getLineNumber(File, Offset);
  At.Column = Offset - Start + 1;
  At.Text = Text.slice(Start, Text.find_first_of("\r\n", Offset)).str();
  At.EndColumn = std::min<size_t>(
      At.Column + Lexer::MeasureTokenLength(Loc, SM, Ctx.getLangOpts()),
      At.Text.size() + 1);
  return At;
}

Position positionOf(const ExternalPlace &Place, ASTContext &Ctx) {
  SourceManager &SM = Ctx.getSourceManager();
  const OptionalFileEntryRef Entry =
      SM.getFileManager().getOptionalFileRef(Place.File);
  if (!Entry || Place.Offset >= Entry->getSize())
    return {Place.File, 1, 1, 1, ""};
  return positionOf(
      SM.getComposedLoc(SM.getOrCreateFileID(*Entry, SrcMgr::C_User),
                        Place.Offset),
      Ctx);
}

} // namespace cusym
