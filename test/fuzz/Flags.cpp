// Feeds the flag translator arbitrary commands, with an options file that may
// include itself.
#include "toolchain/Flags.h"
#include <cstdlib>

using namespace cusym;
using namespace llvm;

extern "C" int LLVMFuzzerTestOneInput(const uint8_t *Data, size_t Size) {
  const StringRef Text(reinterpret_cast<const char *>(Data), Size);
  const auto [Command, Options] = Text.split('\n');
  vfs::InMemoryFileSystem FS;
  FS.addFile("/fuzz/o.rsp", 0, MemoryBuffer::getMemBufferCopy(Options));
  const std::vector<std::string> Words = splitCommand(Command);
  for (const Spelling From : {Spelling::Nvcc, Spelling::Clang}) {
    Flags Result;
    consumeError(translateFlags(Words, From, "/fuzz", FS, Result));
    // Nothing that loads or writes may come through as a flag of its own.
    for (size_t I = 0; I < Result.Args.size(); ++I) {
      const StringRef Arg = Result.Args[I];
      if (Arg == "-include" || Arg == "-imacros")
        ++I;
      else if (Arg.starts_with("-X") || Arg.starts_with("-fplugin") ||
               Arg.starts_with("-o") || Arg.starts_with("-M") ||
               Arg.starts_with("@"))
        std::abort();
    }
  }
  return 0;
}
