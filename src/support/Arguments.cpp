#include "support/Arguments.h"

using namespace llvm;

namespace cusym {

std::optional<std::string> takeOption(std::vector<std::string> &Args,
                                      StringRef Name) {
  std::optional<std::string> Value;
  for (auto It = Args.begin(); It != Args.end();) {
    const StringRef Word = *It;
    const auto [Key, Joined] = Word.ltrim('-').split('=');
    const bool IsJoined = Word.contains('=');
    if (!Word.starts_with("-") || Key != Name ||
        (!IsJoined && It + 1 == Args.end())) {
      ++It;
      continue;
    }
    Value = IsJoined ? Joined.str() : It[1];
    It = Args.erase(It, It + (IsJoined ? 1 : 2));
  }
  return Value;
}

std::vector<char *> pointersTo(std::vector<std::string> &Args) {
  std::vector<char *> Pointers(Args.size() + 1);
  for (size_t I = 0; I < Args.size(); ++I)
    Pointers[I] = Args[I].data();
  return Pointers;
}

} // namespace cusym
