// Names for declarations and places that mean the same in every file.
#ifndef CUSYM_SUMMARY_NAMES_H
#define CUSYM_SUMMARY_NAMES_H

#include "summary/Summary.h"

namespace cusym {

/// The real path of \p File.
std::string pathOf(clang::FileID File, const clang::SourceManager &SM);

/// The kind, the names and the files of \p D.
summary::Entity entityOf(const clang::NamedDecl &D);

/// "'name'".
std::string quoted(const clang::NamedDecl &D);

/// The name of the function called in \p C, in quotes, or "a kernel".
std::string calleeOf(const Call &C);

} // namespace cusym

#endif
