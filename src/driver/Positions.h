// Places in a parsed file, as plain data.
#ifndef CUSYM_DRIVER_POSITIONS_H
#define CUSYM_DRIVER_POSITIONS_H

#include "cusym/facts/OtherFiles.h"
#include "report/Finding.h"

namespace cusym {

Position positionOf(clang::SourceLocation Loc, const clang::ASTContext &Ctx);
/// Reads the file of \p Place, which the parse need not have.
Position positionOf(const ExternalPlace &Place, clang::ASTContext &Ctx);

} // namespace cusym

#endif
