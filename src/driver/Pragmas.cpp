#include "driver/Pragmas.h"
#include "llvm/ADT/STLExtras.h"
#include <cstring>

using namespace llvm;

namespace cusym {

StringRef pragmaAt(const char *Start) {
  StringRef Text(Start, std::strcspn(Start, "\n"));
  for (const StringRef Word : {"pragma", "GCC", "clang", "nv_"}) {
    Text = Text.ltrim("#_(\" \t");
    Text.consume_front_insensitive(Word);
  }
  return Text;
}

bool isHarmlessPragma(StringRef Pragma) {
  static constexpr llvm::StringLiteral Starts[] = {
      "once",       "unroll",     "nounroll", "omp",       "diag",
      "warning",    "message",    "region",   "endregion", "comment",
      "hd_warning", "exec_check", "optimize"};
  return any_of(Starts,
                [&](StringRef Word) { return Pragma.starts_with(Word); });
}

bool Packing::read(StringRef Pragma) {
  if (!Pragma.consume_front("pack"))
    return false;
  Pragma = Pragma.ltrim("( \t");
  if (Pragma.starts_with("push"))
    ++Pushes;
  else if (Pragma.starts_with("pop"))
    --Pushes;
  else if (Pushes == 0)
    IsSet = !Pragma.starts_with(")");
  return true;
}

} // namespace cusym
