// Places in a parsed file, as plain data.
#ifndef CUSYM_DRIVER_POSITIONS_H
#define CUSYM_DRIVER_POSITIONS_H

#include "cusym/facts/OtherFiles.h"
#include "report/Finding.h"
#include "llvm/ADT/DenseMap.h"

namespace cusym {

class Positions {
public:
  explicit Positions(clang::ASTContext &Ctx) : Ctx(Ctx) {}

  /// That of the token at \p Loc.
  Position of(clang::SourceLocation Loc);
  Position of(const ExternalPlace &Place);

private:
  clang::ASTContext &Ctx;
  /// By where each begins in its file's text.
  llvm::DenseMap<const char *, SharedText> Lines;
};

} // namespace cusym

#endif
