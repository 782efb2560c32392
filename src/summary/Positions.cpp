#include "summary/Positions.h"
#include "support/Files.h"
#include "clang/AST/ASTContext.h"
#include "clang/Lex/Lexer.h"

using namespace clang;

namespace cusym {

std::string pathOf(FileID File, const SourceManager &SM) {
  const OptionalFileEntryRef Entry = SM.getFileEntryRefForID(File);
  return Entry ? SM.getFileManager().getCanonicalName(*Entry).str()
               : SM.getBufferName(SM.getLocForStartOfFile(File)).str();
}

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

Position positionOf(const FarPlace &Place) {
  return {Place.File, Place.Line, Place.Column, Place.EndColumn,
          Place.LineText};
}

FarPlace placeOf(SourceLocation Loc, std::string Message,
                 const ASTContext &Ctx) {
  const Position At = positionOf(Loc, Ctx);
  return {At.File, At.Text,   std::move(Message),
          At.Line, At.Column, At.EndColumn};
}

} // namespace cusym
