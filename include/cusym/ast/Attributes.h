#ifndef CUSYM_AST_ATTRIBUTES_H
#define CUSYM_AST_ATTRIBUTES_H

#include "clang/AST/Attr.h"

namespace cusym {

/// Whether some declaration of \p D has the attribute in its text. Clang adds
/// implicit ones to lambdas, constexpr functions and plain constants.
template <class AttrT> bool hasWritten(const clang::Decl &D) {
  return llvm::any_of(D.redecls(), [](const clang::Decl *Each) {
    return llvm::any_of(Each->specific_attrs<AttrT>(),
                        [](const AttrT *A) { return !A->isImplicit(); });
  });
}

} // namespace cusym

#endif
