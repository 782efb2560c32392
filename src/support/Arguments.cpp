#include "support/Arguments.h"
#include "llvm/Support/CommandLine.h"
#include "llvm/Support/StringSaver.h"

using namespace llvm;

namespace cusym {

std::vector<std::string> expandArguments(int Argc, char **Argv,
                                         const char *Variable) {
  BumpPtrAllocator Memory;
  StringSaver Saver(Memory);
  SmallVector<const char *> Words;
  // A file that cannot be read stays a word, which the program then refuses.
  cl::expandResponseFiles(Argc, Argv, Variable, Saver, Words);
  Words.insert(Words.begin(), Argv[0]);
  return {Words.begin(), Words.end()};
}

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
