#include "driver/Positions.h"
#include "summary/Names.h"
#include "support/Files.h"
#include "clang/AST/ASTContext.h"
#include "clang/Lex/Lexer.h"

using namespace clang;

namespace cusym {

Position Positions::of(SourceLocation Loc) {
  const SourceManager &SM = Ctx.getSourceManager();
  Loc = SM.getFileLoc(Loc);
  const auto [File, Offset] = SM.getDecomposedLoc(Loc);
  const StringRef Text = SM.getBufferData(File);
  // Clang finds a column quickly only in the line that it was last asked for.
  const unsigned Line = SM.getLineNumber(File, Offset);
  size_t Start = Offset - (SM.getColumnNumber(File, Offset) - 1);
  if (Start == 0 && Offset >= 3)
    Start = Text.size() - withoutMark(Text).size();
  Position At;
  At.File = pathOf(File, SM);
  At.Line = Line;
  At.Column = Offset - Start + 1;
  const auto [Entry, IsNew] = Lines.try_emplace(Text.begin() + Start);
  if (IsNew)
    Entry->second =
        SharedText(Text.slice(Start, Text.find_first_of("\r\n", Offset)));
  At.Text = Entry->second;
  At.EndColumn = std::min<size_t>(
      At.Column + Lexer::MeasureTokenLength(Loc, SM, Ctx.getLangOpts()),
      At.Text.get().size() + 1);
  return At;
}

Position Positions::of(const ExternalPlace &Place) {
  SourceManager &SM = Ctx.getSourceManager();
  const OptionalFileEntryRef Entry =
      SM.getFileManager().getOptionalFileRef(Place.File);
  if (!Entry || Place.Offset >= Entry->getSize())
    return {Place.File, 1, 1, 1, {}};
  return of(SM.getComposedLoc(SM.getOrCreateFileID(*Entry, SrcMgr::C_User),
                              Place.Offset));
}

} // namespace cusym
