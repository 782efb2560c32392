#include "driver/Relocation.h"
#include "llvm/ADT/StringExtras.h"

using namespace llvm;

namespace cusym {

static bool continuesName(char C) {
  return llvm::isAlnum(C) || !llvm::isASCII(C) ||
         StringRef("._-+~").contains(C);
}

std::string Relocation::operator()(StringRef Text) const {
  std::string Result;
  size_t Copied = 0;
  for (size_t At = Text.find('/'); At != StringRef::npos;
       At = Text.find('/', std::max(At + 1, Copied))) {
    if (At > 0 && continuesName(Text[At - 1]))
      continue;
    for (const auto &[Old, New] : zip(From, To)) {
      StringRef Rest = Text.substr(At);
      if (!Rest.consume_front(Old) || (!Rest.empty() && continuesName(Rest[0])))
        continue;
      Result += Text.slice(Copied, At);
      Result += New;
      Copied = At + Old.size();
      break;
    }
  }
  Result += Text.substr(Copied);
  return Result;
}

} // namespace cusym
