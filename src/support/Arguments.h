// Edits the command line of one of LLVM's programs before the program reads it.
#ifndef CUSYM_SUPPORT_ARGUMENTS_H
#define CUSYM_SUPPORT_ARGUMENTS_H

#include "llvm/ADT/StringRef.h"
#include <optional>
#include <string>
#include <vector>

namespace cusym {

/// The program's name, the words of the environment variable \p Variable if one
/// is given, and the arguments, with each @file replaced by the words in it.
std::vector<std::string> expandArguments(int Argc, char **Argv,
                                         const char *Variable = nullptr);

/// Removes the option \p Name from \p Args, and gives its last value. It may
/// have one dash or two, and its value may follow "=" or be the next word.
std::optional<std::string> takeOption(std::vector<std::string> &Args,
                                      llvm::StringRef Name);

/// \p Args as main() takes them, with a null pointer after the last.
std::vector<char *> pointersTo(std::vector<std::string> &Args);

} // namespace cusym

#endif
