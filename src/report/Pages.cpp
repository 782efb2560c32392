// Reports for people to read: Markdown, and one HTML page that loads nothing.
#include "report/Formats.h"
#include "llvm/ADT/StringExtras.h"

using namespace llvm;

namespace cusym {

static std::string placeOf(const Position &At, const Results &R) {
  return shownPath(At.File, R.Top) + ":" + utostr(At.Line) + ":" +
         utostr(At.Column);
}

static std::string totalsOf(const Results &R) {
  return counted(R.Findings.size(), "finding") +
         (R.Accepted ? ", " + utostr(R.Accepted) + " more in the baseline"
                     : "") +
         "; " + counted(R.Analysed, "file") + " analysed, " +
         utostr(R.PassedOver) + " passed over";
}

/// A sentence for each piece of code that the findings do not speak for.
static std::vector<std::string> gapsOf(const Results &R) {
  std::vector<std::string> Gaps;
  Gaps.reserve(R.Failures.size());
  for (const Failure &F : R.Failures)
    Gaps.push_back(shownPath(F.File, R.Top) +
                   " was not analysed in full: " + F.Message);
  for (const Lack &L : R.LackingHeaders)
    Gaps.push_back(shownPath(L.File, R.Top) + " was passed over without " +
                   L.Header);
  for (const UncheckedFile &F : R.Unchecked)
    Gaps.push_back(shownPath(F.File, R.Top) + " was not checked: " + F.Reason);
  for (const UnfollowedFunction &F : R.Unfollowed)
    Gaps.push_back(shownPath(F.File, R.Top) + ":" + utostr(F.Line) + ": '" +
                   F.Function + "' was not followed in full: " + F.Reason);
  return Gaps;
}

/// \p Text with nothing left that Markdown takes for markup, or that a code
/// host makes a link or a mention of.
static std::string asProse(StringRef Text) {
  std::string Prose;
  for (const char C : printable(Text)) {
    if (StringRef("\\`*_[]<>&|~$#@!").contains(C))
      Prose += '\\';
    Prose += C;
  }
  return Prose;
}

/// A fence is longer than any run of backticks in its lines.
static void printFenced(StringRef Language, StringRef Text, raw_ostream &OS) {
  std::string Fence = "```";
  while (Text.contains(Fence))
    Fence += '`';
  OS << Fence << Language << '\n';
  for (const StringRef Line : split(Text.rtrim('\n'), '\n'))
    OS << printable(Line.rtrim('\r')) << '\n';
  OS << Fence << "\n\n";
}

void printMarkdown(const Results &R, raw_ostream &OS) {
  OS << "## cusym\n\n" << totalsOf(R) << ".\n\n";
  for (const Finding &F : R.Findings) {
    OS << "### " << asProse(placeOf(F.At, R)) << ": " << F.Check << "\n\n"
       << asProse(F.Message) << "\n\n";
    printFenced("cuda", excerptOf(F.At).Text.get(), OS);
    for (const Note &N : F.Notes)
      OS << "- At " << asProse(placeOf(N.At, R) + ": " + N.Message) << '\n';
    if (F.Fix != FixKind::None)
      OS << "- " << asProse(promiseOf(F)) << '\n';
    OS << '\n';
  }
  if (!R.Patch.empty()) {
    OS << "### What --fix would change\n\n";
    printFenced("diff", R.Patch, OS);
  }
  const std::vector<std::string> Gaps = gapsOf(R);
  if (!Gaps.empty())
    OS << "### What cusym did not read or follow\n\n";
  for (const std::string &Gap : Gaps)
    OS << "- " << asProse(Gap) << '\n';
}

static std::string asHtml(StringRef Text) {
  std::string Html;
  raw_string_ostream OS(Html);
  printHTMLEscaped(printable(Text), OS);
  return Html;
}

static void printSourceLine(const Position &Whole, raw_ostream &OS) {
  const Position At = excerptOf(Whole);
  const StringRef Line = At.Text.get();
  OS << "<pre><span class=number>" << At.Line << "</span>"
     << asHtml(Line.take_front(At.Column - 1)) << "<mark>"
     << asHtml(Line.slice(At.Column - 1, At.EndColumn - 1)) << "</mark>"
     << asHtml(Line.substr(At.EndColumn - 1)) << "</pre>\n";
}

static void printSection(const Finding &F, const Results &R, raw_ostream &OS) {
  OS << "<section class=finding>\n<h2>" << asHtml(placeOf(F.At, R))
     << " <a href=\"#" << F.Check << "\">" << F.Check << "</a></h2>\n<p>"
     << asHtml(F.Message) << "</p>\n";
  printSourceLine(F.At, OS);
  OS << "<ul>\n";
  for (const Note &N : F.Notes) {
    OS << "<li>" << asHtml(placeOf(N.At, R) + ": " + N.Message) << '\n';
    if (N.At.File != F.At.File || N.At.Line != F.At.Line)
      printSourceLine(N.At, OS);
  }
  if (F.Fix != FixKind::None)
    OS << "<li>" << asHtml(promiseOf(F)) << '\n';
  OS << "</ul>\n</section>\n";
}

constexpr StringLiteral PageHead = R"(<!DOCTYPE html>
<html lang=en>
<meta charset=utf-8>
<meta name=viewport content="width=device-width">
<meta http-equiv=Content-Security-Policy content="default-src 'none'; style-src 'unsafe-inline'">
<title>cusym report</title>
<style>
:root { color-scheme: light dark; font: 15px/1.5 system-ui, sans-serif }
body { max-width: 64rem; margin: 2rem auto; padding: 0 1rem; overflow-wrap: anywhere }
section { border-top: 1px solid #8886 }
h2 { font-size: 1rem }
h2 a { font-weight: normal; margin-left: 1em }
pre { background: #8882; padding: .5em; margin: .3em 0; overflow-x: auto; tab-size: 4 }
.number { opacity: .6; margin-right: 1.5em; user-select: none }
ins { background: #2a43; text-decoration: none }
del { background: #e443; text-decoration: none }
</style>
<h1>cusym report</h1>
)";

void printHtml(const Results &R, raw_ostream &OS) {
  OS << PageHead << "<p>" << totalsOf(R) << ".</p>\n";
  for (const Finding &F : R.Findings)
    printSection(F, R, OS);
  if (!R.Patch.empty()) {
    OS << "<section>\n<h2>What --fix would change</h2>\n<pre id=patch>";
    for (const StringRef Line : split(StringRef(R.Patch).rtrim('\n'), '\n')) {
      const StringRef Tag = Line.starts_with("+")   ? "ins"
                            : Line.starts_with("-") ? "del"
                                                    : "span";
      OS << '<' << Tag << '>' << asHtml(Line.rtrim('\r')) << "</" << Tag
         << ">\n";
    }
    OS << "</pre>\n</section>\n";
  }
  if (const std::vector<std::string> Gaps = gapsOf(R); !Gaps.empty()) {
    OS << "<section>\n<h2>What cusym did not read or follow</h2>\n<ul>\n";
    for (const std::string &Gap : Gaps)
      OS << "<li>" << asHtml(Gap) << '\n';
    OS << "</ul>\n</section>\n";
  }
  for (const CheckPage &Page : checkPages())
    if (any_of(R.Findings,
               [&](const Finding &F) { return F.Check == Page.Name; }))
      OS << "<section id=" << Page.Name << ">\n<h2>" << Page.Name
         << "</h2>\n<p>" << asHtml(Page.Summary) << " <code>cusym --explain "
         << Page.Name << "</code> prints an example.</p>\n</section>\n";
  OS << "</html>\n";
}

} // namespace cusym
