// Tells that a file whose libraries are missing could hold no finding even if
// they were there.
#ifndef CUSYM_DRIVER_HARMLESS_H
#define CUSYM_DRIVER_HARMLESS_H

#include "clang/Basic/SourceLocation.h"
#include "llvm/ADT/ArrayRef.h"

namespace clang {
class ASTContext;
class IdentifierInfo;
} // namespace clang

namespace cusym {

/// An identifier that the parser was given.
struct Word {
  const clang::IdentifierInfo *Name;
  clang::SourceLocation At;
};

/// Whether the user's code makes no symbol call, and names device variables
/// only in device code. The AST lacks whatever had errors, so this goes by
/// \p Words, and asks the AST only what they declare. Each of \p Unknown, the
/// places of undeclared names, counts as a device variable.
bool isHarmless(const clang::ASTContext &Ctx, llvm::ArrayRef<Word> Words,
                llvm::ArrayRef<clang::SourceLocation> Unknown);

} // namespace cusym

#endif
