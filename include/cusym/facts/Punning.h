// Whether a program gives the bits of a variable another type.
#ifndef CUSYM_FACTS_PUNNING_H
#define CUSYM_FACTS_PUNNING_H

#include "cusym/facts/Facts.h"

namespace cusym {

/// Whether a value that is reinterpreted comes out of \p Var, or goes into it,
/// as in "atomicMax(&top, __float_as_int(x))". Values are followed through
/// other variables and through calls.
bool isReinterpreted(const clang::VarDecl &Var, const Facts &F);

/// Whether the device address of \p Var is used for values of another type than
/// its own, as that of a scratch area is.
bool isRetypedThroughAddress(const clang::VarDecl &Var, const Facts &F);

/// Whether device code takes the elements of the array \p Var apart: by a
/// pointer to something smaller, a copy of bytes, a shift by whole bytes, or an
/// index that is worked out from a number of bytes.
bool isReadInParts(const clang::VarDecl &Var, const Facts &F);

} // namespace cusym

#endif
