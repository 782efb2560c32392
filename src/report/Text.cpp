// Reports in the style of clang's.
#include "report/Formats.h"
#include "llvm/Support/Format.h"
#include "llvm/Support/Locale.h"

using namespace llvm;

namespace cusym {

/// Blanks as wide as \p Text, with its tabs where they are.
static std::string blanksFor(StringRef Text) {
  std::string Blanks;
  for (size_t Tab = 0; Tab != StringRef::npos; Text = Text.substr(Tab + 1)) {
    Tab = Text.find('\t');
    const std::string Piece = printable(Text.take_front(Tab));
    const int Width = sys::locale::columnWidth(Piece);
    Blanks.append(Width < 0 ? Piece.size() : Width, ' ');
    if (Tab != StringRef::npos)
      Blanks += '\t';
  }
  return Blanks;
}

static void printSnippet(const Position &Whole, raw_ostream &OS) {
  const Position At = excerptOf(Whole);
  const StringRef Line = At.Text.get();
  const StringRef Marked = Line.slice(At.Column - 1, At.EndColumn - 1);
  OS << format("%5u | ", At.Line) << printable(Line) << "\n      | "
     << blanksFor(Line.take_front(At.Column - 1));
  OS.changeColor(raw_ostream::GREEN, true)
      << '^'
      << std::string(std::max<size_t>(blanksFor(Marked).size(), 1) - 1, '~');
  OS.resetColor() << '\n';
}

static void printHeading(const Position &At, StringRef Root, StringRef Level,
                         raw_ostream::Colors Colour, raw_ostream &OS) {
  OS.changeColor(raw_ostream::SAVEDCOLOR, true)
      << printable(shownPath(At.File, Root)) << ':' << At.Line << ':'
      << At.Column << ": ";
  OS.changeColor(Colour, true) << Level << ": ";
  OS.resetColor();
}

void printText(const Results &R, raw_ostream &OS) {
  for (const Finding &F : R.Findings) {
    printHeading(F.At, R.Root, F.IsError ? "error" : "warning",
                 F.IsError ? raw_ostream::RED : raw_ostream::MAGENTA, OS);
    OS.changeColor(raw_ostream::SAVEDCOLOR, true)
        << printable(F.Message) << " [" << F.Check << ']';
    OS.resetColor() << '\n';
    printSnippet(F.At, OS);
    for (const Note &N : F.Notes) {
      printHeading(N.At, R.Root, "note", raw_ostream::CYAN, OS);
      OS << printable(N.Message) << '\n';
      if (N.At.File != F.At.File || N.At.Line != F.At.Line)
        printSnippet(N.At, OS);
    }
    if (F.Fix == FixKind::None)
      continue;
    printHeading(F.At, R.Root, "note", raw_ostream::CYAN, OS);
    OS << promiseOf(F) << '\n';
  }
}

} // namespace cusym
