// Names for functions, variables and routes that mean the same in every file.
#ifndef CUSYM_SUMMARY_NAMES_H
#define CUSYM_SUMMARY_NAMES_H

#include "summary/Questions.h"

namespace cusym {

/// A question of the kind \p Is about \p D, with nothing else filled in.
Question questionAbout(const clang::NamedDecl &D, Question::Kind Is);
Standing standingOf(const clang::NamedDecl &D);

/// \p Path by names, unless it leads through one of the library's holders.
std::optional<std::vector<StoredStep>> stored(const Route &Path);
/// The route that \p Steps mean here, from \p Position of the function \p D or
/// from the variable \p D. Nothing if this file has other types on the way.
std::optional<Route> restored(llvm::ArrayRef<StoredStep> Steps,
                              const clang::NamedDecl &D, int Position);

} // namespace cusym

#endif
