// Places in a parsed file, as plain data.
#ifndef CUSYM_SUMMARY_POSITIONS_H
#define CUSYM_SUMMARY_POSITIONS_H

#include "cusym/facts/OtherFiles.h"
#include "report/Finding.h"

namespace cusym {

/// The real path of \p File.
std::string pathOf(clang::FileID File, const clang::SourceManager &SM);

Position positionOf(clang::SourceLocation Loc, const clang::ASTContext &Ctx);
Position positionOf(const FarPlace &Place);

/// \p Loc and \p Message, for another file's report to show.
FarPlace placeOf(clang::SourceLocation Loc, std::string Message,
                 const clang::ASTContext &Ctx);

} // namespace cusym

#endif
