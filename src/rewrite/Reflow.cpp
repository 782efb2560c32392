#include "rewrite/Reflow.h"
#include "clang/Basic/OperatorPrecedence.h"
#include "clang/Lex/Lexer.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/ADT/StringSet.h"

using namespace clang;

namespace cusym {
namespace {

struct Word {
  tok::TokenKind Kind;
  size_t Begin, End;
  /// The index of the innermost bracket that is open around it, or -1.
  int Inside = -1;
  int Depth = 0;
  /// For a brace, whether it holds statements; for a semicolon, whether it ends
  /// one.
  bool IsStructure = false;
};

} // namespace

static std::vector<Word> wordsOf(const std::string &Line,
                                 const LangOptions &Language) {
  std::vector<Word> Words;
  Lexer Raw(SourceLocation(), Language, Line.data(), Line.data(),
            Line.data() + Line.size());
  Raw.SetCommentRetentionState(true);
  int Open = -1;
  for (Token Tok; Raw.LexFromRawLexer(Tok), Tok.isNot(tok::eof);) {
    const size_t End = Raw.getBufferLocation() - Line.data();
    Word W{Tok.getKind(), End - Tok.getLength(), End, Open,
           Open < 0 ? 0 : Words[Open].Depth + 1};
    if (Tok.isOneOf(tok::l_paren, tok::l_square, tok::l_brace,
                    tok::lesslessless)) {
      Open = static_cast<int>(Words.size());
    } else if (Tok.isOneOf(tok::r_paren, tok::r_square, tok::r_brace) ||
               (Tok.is(tok::greatergreatergreater) && Open >= 0 &&
                Words[Open].Kind == tok::lesslessless)) {
      W.IsStructure = Tok.is(tok::r_brace) &&
                      (Open >= 0 ? Words[Open].IsStructure
                                 : !Words.empty() && Words.back().IsStructure);
      // The line began in the header of a loop.
      for (Word &Earlier : Open < 0 && Tok.is(tok::r_paren)
                               ? MutableArrayRef(Words)
                               : MutableArrayRef<Word>())
        Earlier.IsStructure &= Earlier.Inside >= 0 || Earlier.Kind != tok::semi;
      Open = Open < 0 ? -1 : Words[Open].Inside;
    } else if (Tok.is(tok::semi)) {
      W.IsStructure = Open < 0 || Words[Open].Kind == tok::l_brace;
      for (int I = W.IsStructure ? Open : -1;
           I >= 0 && Words[I].Kind == tok::l_brace; I = Words[I].Inside)
        Words[I].IsStructure = true;
    }
    Words.push_back(W);
  }
  return Words;
}

static StringRef indentOf(StringRef Line) {
  return Line.take_while([](char C) { return C == ' ' || C == '\t'; });
}

/// \p Line with each statement on a line of its own.
static std::vector<std::string> opened(const std::string &Line,
                                       const LineStyle &Style) {
  const std::vector<Word> Words = wordsOf(Line, Style.Language);
  std::string Indent = indentOf(Line).str();
  std::vector<std::string> Out{Indent};
  for (const auto &[I, W] : llvm::enumerate(Words)) {
    const StringRef Text = StringRef(Line).slice(W.Begin, W.End);
    const Word *Last = I ? &Words[I - 1] : nullptr;
    const bool Closes = W.Kind == tok::r_brace && W.IsStructure;
    bool Breaks = Last && Last->IsStructure &&
                  !(W.Kind == tok::comment && I + 1 == Words.size());
    if (Breaks && Last->Kind == tok::r_brace)
      Breaks =
          Closes || W.Kind == tok::l_brace || W.Kind == tok::comment ||
          W.Kind == tok::star || W.Kind == tok::plusplus ||
          W.Kind == tok::minusminus ||
          (W.Kind == tok::raw_identifier && Text != "else" && Text != "catch" &&
           !(Text == "while" && Last->Inside > 0 &&
             Line.substr(Words[Last->Inside - 1].Begin, 3) == "do "));
    if (Last && Last->IsStructure && Last->Kind == tok::l_brace)
      Indent += Style.Step;
    if (Closes && Last)
      Indent.resize(Indent.size() - std::min(Indent.size(), Style.Step.size()));
    if (Breaks || (Closes && Last))
      Out.push_back(Indent);
    else if (Last)
      Out.back() += Line.substr(Last->End, W.Begin - Last->End);
    Out.back() += Text;
  }
  return Out;
}

/// What it costs to end a line after the word \p I, if that can be done.
static std::optional<int> costOfBreak(ArrayRef<Word> Words, size_t I) {
  const Word &W = Words[I], &Next = Words[I + 1];
  if (Next.Kind == tok::comment)
    return std::nullopt;
  constexpr int PerBracket = prec::PointerToMember + 1, LastResort = 1000;
  const bool IsSpaced =
      I > 0 && Words[I - 1].End < W.Begin && W.End < Next.Begin;
  if (W.Kind == tok::comma || W.Kind == tok::semi)
    return W.Depth * PerBracket;
  if (const prec::Level Binds = getBinOpPrecedence(
          W.Kind == tok::colon ? tok::question : W.Kind, true, true);
      Binds && IsSpaced)
    return W.Depth * PerBracket + Binds;
  if (W.Kind == tok::r_paren && W.Depth == 1 &&
      Next.Kind == tok::raw_identifier && W.End < Next.Begin)
    return 0;
  return W.Kind == tok::l_paren && Next.Kind != tok::r_paren
             ? std::optional(LastResort + W.Depth)
             : std::nullopt;
}

/// \p Line, broken between its outermost parts until each piece fits.
static std::string wrapped(const std::string &Line, const LineStyle &Style) {
  const std::vector<Word> Words = wordsOf(Line, Style.Language);
  const std::string Indent = indentOf(Line).str();
  std::vector<size_t> Ends(Words.size());
  std::string Out, Lead = Indent;
  for (size_t First = 0; First < Words.size();) {
    for (size_t I = First; I < Words.size(); ++I)
      Ends[I] = Lead.size() + Words[I].End - Words[First].Begin;
    size_t Last = Words.size() - 1;
    // A break that leaves the line mostly empty helps little.
    std::optional<std::pair<bool, int>> Best;
    for (size_t I = First; Ends.back() > Style.Width && I + 1 < Words.size() &&
                           (!Best || Ends[I] <= Style.Width);
         ++I)
      if (const std::optional<int> Cost = costOfBreak(Words, I))
        if (const std::pair Own(Ends[I] < Lead.size() +
                                              (Style.Width - Indent.size()) / 3,
                                *Cost);
            !Best || Own <= *Best) {
          Best = Own;
          Last = I;
        }
    Out +=
        (First ? Style.Newline : "") + Lead +
        Line.substr(Words[First].Begin, Words[Last].End - Words[First].Begin);
    First = Last + 1;
    const int Bracket = First < Words.size() ? Words[First].Inside : -1;
    const bool Aligns = Bracket >= 0 && static_cast<size_t>(Bracket) != Last &&
                        Ends[Bracket] <= Style.Width / 2 + Indent.size();
    Lead = Indent + (Aligns ? std::string(Ends[Bracket] - Indent.size(), ' ')
                            : Style.Step + Style.Step);
  }
  return Out;
}

std::string reflow(StringRef Old, StringRef New, const LineStyle &Style) {
  // A line's meaning may depend on the lines before it, and NOLINT on its line.
  if (Old.contains("R\"") || Old.contains("NOLINT") ||
      Old.count("/*") != Old.count("*/") ||
      Old.contains("\\" + Style.Newline) || Old.ends_with("\\"))
    return New.str();
  llvm::StringSet<> Kept;
  for (const StringRef Line : llvm::split(Old, '\n'))
    Kept.insert(Line.trim());
  std::vector<std::string> Out;
  const bool HasGrown = New.count(';') > Old.count(';');
  bool InComment = false;
  for (const StringRef Line : llvm::split(New, Style.Newline)) {
    const bool IsCut = Line.count("/*") != Line.count("*/");
    InComment ^= IsCut;
    const bool Opens =
        Line.size() > Style.Width || (Line.contains(';') && HasGrown);
    if (!Opens || IsCut || InComment || Kept.contains(Line.trim()) ||
        Line.contains('\n') || Line.ltrim().starts_with("#") ||
        Line.ltrim().starts_with("//")) {
      Out.push_back(Line.str());
      continue;
    }
    for (const std::string &Statement : opened(Line.str(), Style))
      Out.push_back(wrapped(Statement, Style));
  }
  return llvm::join(Out, Style.Newline);
}

} // namespace cusym
