// Questions about how code is written, which the AST cannot answer.
#ifndef CUSYM_AST_SPELLING_H
#define CUSYM_AST_SPELLING_H

#include "clang/Basic/SourceLocation.h"
#include "clang/Lex/Token.h"
#include "llvm/ADT/STLFunctionalExtras.h"

namespace clang {
class Preprocessor;
} // namespace clang

namespace cusym {

/// Calls \p Visit with each raw token and comment from \p Begin, a file
/// location, until it returns false or the file ends.
void lexFrom(const clang::Preprocessor &PP, clang::SourceLocation Begin,
             llvm::function_ref<bool(const clang::Token &)> Visit);

/// Whether \p Matches holds for an identifier or keyword written in \p Range,
/// or in the definition of a macro that is used there, at any depth. A pasting
/// operator in a definition is presented as "##".
bool mentions(clang::Preprocessor &PP, clang::SourceRange Range,
              llvm::function_ref<bool(llvm::StringRef)> Matches);

} // namespace cusym

#endif
