// Workflow commands, which GitHub Actions shows as annotations.
#include "report/Formats.h"
#include "llvm/ADT/StringExtras.h"

using namespace llvm;

namespace cusym {

static std::string escaped(StringRef Text, StringRef Special) {
  std::string Result;
  for (const char C : asUtf8(Text))
    Result +=
        Special.contains(C) ? "%" + toHex(StringRef(&C, 1)) : std::string(1, C);
  return Result;
}

static std::string body(StringRef Text) { return escaped(Text, "%\r\n"); }
static std::string property(StringRef Text) { return escaped(Text, "%\r\n:,"); }

void printGitHub(const Results &R, raw_ostream &OS) {
  for (const Finding &F : R.Findings) {
    std::string Message = F.Message;
    for (const Note &N : F.Notes)
      Message += "\n" + shownPath(N.At.File, R.Top) + ":" + utostr(N.At.Line) +
                 ": " + N.Message;
    OS << (F.IsError ? "::error" : "::warning")
       << " file=" << property(shownPath(F.At.File, R.Top))
       << ",line=" << F.At.Line << ",col=" << F.At.Column
       << ",endColumn=" << F.At.EndColumn << ",title=" << F.Check
       << "::" << body(Message) << '\n';
  }
  for (const Failure &F : R.Failures)
    OS << "::error file=" << property(shownPath(F.File, R.Top))
       << ",title=not analysed in full::" << body(F.Message + "\n" + F.Cure)
       << '\n';
}

} // namespace cusym
