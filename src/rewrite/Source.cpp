#include "rewrite/Source.h"
#include "cusym/ast/Conditionals.h"
#include "cusym/ast/Spelling.h"
#include "clang/Lex/Lexer.h"
#include "clang/Lex/Preprocessor.h"

using namespace clang;

namespace cusym {

Source::Source(Preprocessor &PP, Conditionals &Ifs)
    : PP(PP), SM(PP.getSourceManager()), Ifs(Ifs) {}

bool Source::hasConditional(const Node &N) const {
  return !Ifs.within(N.S->getSourceRange()).empty();
}

std::optional<Span> Source::span(SourceRange Range) const {
  const CharSourceRange Chars = Lexer::makeFileCharRange(
      CharSourceRange::getTokenRange(Range), SM, PP.getLangOpts());
  if (Chars.isInvalid() || SM.isInSystemHeader(Chars.getBegin()) ||
      !SM.getFileEntryRefForID(SM.getFileID(Chars.getBegin())))
    return std::nullopt;
  return Span{Chars.getBegin(), Chars.getEnd()};
}

std::optional<Span> Source::span(const Node &N) const {
  std::optional<Span> Found = span(N.S->getSourceRange());
  for (const Node *In = &N; !Found && In->is<ParenExpr, ImplicitCastExpr>();) {
    In = In->Children[0];
    Found = span(In->S->getSourceRange());
  }
  for (const Node *Out = &N; !Found && Out->parentAs<ParenExpr>();) {
    Out = Out->Parent;
    Found = span(Out->S->getSourceRange());
  }
  return Found;
}

Span Source::expansion(SourceLocation Loc) const {
  const CharSourceRange Range = SM.getExpansionRange(Loc);
  return {Range.getBegin(),
          Lexer::getLocForEndOfToken(Range.getEnd(), 0, SM, PP.getLangOpts())};
}

std::optional<Span> Source::statement(const Node &N) const {
  const SourceLocation First = N.S->getBeginLoc(), Last = N.S->getEndLoc();
  if (First.isInvalid() || Last.isInvalid())
    return std::nullopt;
  Span Whole{expansion(First).Begin, expansion(Last).End};
  // A macro may expand to several statements, or to part of the parent.
  if (N.Parent && (First.isMacroID() || Last.isMacroID())) {
    auto IsInside = [&](SourceLocation Loc) {
      return Loc.isMacroID() && Whole.contains(expansion(Loc));
    };
    if (IsInside(N.Parent->S->getBeginLoc()))
      return std::nullopt;
    const auto &Siblings = N.Parent->Children;
    const auto *At = llvm::partition_point(
        Siblings, [&](const Node *Other) { return Other->First < N.First; });
    if ((At != Siblings.begin() && IsInside(At[-1]->S->getEndLoc())) ||
        (At + 1 != Siblings.end() && IsInside(At[1]->S->getBeginLoc())))
      return std::nullopt;
  }
  if (SM.getFileID(Whole.Begin) != SM.getFileID(Whole.End) ||
      SM.isInSystemHeader(Whole.Begin))
    return std::nullopt;
  if (const std::optional<Token> Next = nextToken(Whole.End);
      Next && Next->is(tok::semi) && !text(Whole).ends_with(";"))
    Whole.End = Next->getEndLoc();
  return Whole;
}

StringRef Source::before(SourceLocation Loc) const {
  const auto [File, Offset] = SM.getDecomposedLoc(Loc);
  return SM.getBufferData(File).take_front(Offset);
}

StringRef Source::after(SourceLocation Loc) const {
  const auto [File, Offset] = SM.getDecomposedLoc(Loc);
  return SM.getBufferData(File).drop_front(Offset);
}

StringRef Source::text(Span S) const {
  return after(S.Begin).take_front(S.size());
}

std::optional<StringRef> Source::spelling(SourceRange Range) const {
  if (const std::optional<Span> Written = span(Range))
    return text(*Written);
  const SourceLocation First = SM.getSpellingLoc(Range.getBegin());
  if (Range.getBegin() != Range.getEnd() || First.isInvalid())
    return std::nullopt;
  return after(First).take_front(
      Lexer::MeasureTokenLength(First, SM, PP.getLangOpts()));
}

std::optional<Token> Source::nextToken(SourceLocation Loc) const {
  std::optional<Token> Next;
  lexFrom(PP, Loc, [&](const Token &Tok) {
    if (Tok.isNot(tok::comment))
      Next = Tok;
    return !Next;
  });
  return Next;
}

static StringRef lastLine(StringRef Text) {
  return Text.substr(Text.find_last_of('\n') + 1);
}

SourceLocation Source::lineStart(SourceLocation Loc) const {
  StringRef Line = lastLine(before(Loc));
  Line.consume_front("\xEF\xBB\xBF");
  return Loc.getLocWithOffset(-static_cast<int>(Line.size()));
}

bool Source::startsLine(SourceLocation Loc) const {
  return lastLine(before(Loc)).trim().empty();
}

std::optional<SourceLocation> Source::lineTail(SourceLocation Loc) const {
  const StringRef Line =
      after(Loc).take_until([](char C) { return C == '\n' || C == '\r'; });
  StringRef Rest = Line.ltrim();
  while (Rest.starts_with("/*") && Rest.drop_front(2).contains("*/"))
    Rest = Rest.drop_front(2).split("*/").second.ltrim();
  if ((!Rest.empty() && !Rest.starts_with("//")) || Line.ends_with("\\"))
    return std::nullopt;
  return Loc.getLocWithOffset(static_cast<int>(Line.size()));
}

static StringRef leadingBlanks(StringRef Line) {
  return Line.take_while([](char C) { return C == ' ' || C == '\t'; });
}

StringRef Source::indentation(SourceLocation Loc) const {
  return leadingBlanks(lastLine(before(Loc)));
}

std::string Source::indentStep(SourceLocation Loc) const {
  const StringRef Own = indentation(Loc);
  if (Own.contains('\t'))
    return "\t";
  // The nearest block that was opened further left shows the step.
  StringRef Above = before(Loc);
  size_t Inner = Own.size();
  for (int Lines = 0; Inner > 0 && !Above.empty() && Lines < 200; ++Lines) {
    const StringRef Line = lastLine(Above);
    Above = Above.drop_back(std::min(Above.size(), Line.size() + 1));
    const size_t Width = leadingBlanks(Line).size();
    if (Line.trim().empty() || Line.ltrim().starts_with("#") || Width >= Inner)
      continue;
    if (Line.rtrim().ends_with("{"))
      return std::string(std::min<size_t>(Inner - Width, 8), ' ');
    Inner = Width;
  }
  return std::string(Own.empty() || Own.size() % 4 != 0 ? 2 : 4, ' ');
}

size_t Source::width(SourceLocation Loc) const {
  const FileID File = SM.getFileID(Loc);
  const auto [Entry, IsNew] = Widths.try_emplace(File, 80);
  for (const StringRef Line :
       llvm::split(IsNew ? SM.getBufferData(File) : StringRef(), '\n'))
    Entry->second = std::clamp<size_t>(Line.rtrim().size(), Entry->second, 120);
  return Entry->second;
}

StringRef Source::newline(SourceLocation Loc) const {
  const StringRef Rest = after(Loc);
  const size_t End = Rest.find('\n');
  const StringRef Line = End == StringRef::npos ? before(Loc).rsplit('\n').first
                                                : Rest.take_front(End);
  return Line.ends_with("\r") ? "\r\n" : "\n";
}

} // namespace cusym
