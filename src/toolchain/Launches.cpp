#include "toolchain/Launches.h"

using namespace llvm;

namespace cusym {

/// The length of three \p Bracket characters, with any blanks between them, at
/// the start of \p Text; 0 if they are not there.
static size_t tripleAt(StringRef Text, StringRef Bracket) {
  StringRef Rest = Text;
  for (int I = 0; I < 3; ++I) {
    Rest = I ? Rest.ltrim(" \t") : Rest;
    if (!Rest.consume_front(Bracket))
      return 0;
  }
  return Text.size() - Rest.size();
}

std::optional<std::string> closeUpLaunches(StringRef Text) {
  std::optional<std::string> Result;
  for (size_t Open = Text.find('<'); Open != StringRef::npos;
       Open = Text.find('<', Open + 1)) {
    const size_t Opening = tripleAt(Text.substr(Open), "<");
    const StringRef Before = Text.take_front(Open);
    if (!Opening || Before.rtrim().ends_with("operator") ||
        Before.substr(Before.find_last_of('\n') + 1).count('"') % 2)
      continue;
    const size_t End = std::min(Text.find(';', Open), Text.size());
    for (size_t Close = Text.find('>', Open); Close < End;
         Close = Text.find('>', Close + 1)) {
      const size_t Closing = tripleAt(Text.substr(Close), ">");
      if (!Closing ||
          !Text.substr(Close + Closing).ltrim(" \t\r\n\\").starts_with("("))
        continue;
      if (Opening + Closing > 6) {
        std::string &New = Result ? *Result : Result.emplace(Text);
        New.replace(Open, Opening, "<<<" + std::string(Opening - 3, ' '));
        New.replace(Close, Closing, std::string(Closing - 3, ' ') + ">>>");
      }
      break;
    }
  }
  return Result;
}

} // namespace cusym
