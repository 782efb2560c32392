#include "summary/Questions.h"

namespace cusym {

std::string Question::key() const {
  std::string Key;
  llvm::raw_string_ostream OS(Key);
  OS << static_cast<unsigned>(Is) << ' ' << USR << ' ' << Position
     << (IsDispatched ? " virtual" : "");
  for (const StoredStep &Step : Path)
    OS << ' ' << static_cast<unsigned>(Step.Kind) << ':' << Step.Index << ':'
       << Step.Member;
  for (const KnownArgument &Each : Given)
    OS << ' ' << Each.Position << '=' << Each.Value;
  return Key;
}

} // namespace cusym
