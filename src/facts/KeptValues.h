// Programs that keep a device variable's value in its shadow as well.
#ifndef CUSYM_FACTS_KEPTVALUES_H
#define CUSYM_FACTS_KEPTVALUES_H

#include "cusym/facts/Facts.h"

namespace cusym {

/// Whether each value that the host stores in the shadow of \p Var is uploaded
/// too, as in "x = v; cudaMemcpyToSymbol(x, &v, sizeof v)", and the host reads
/// the shadow only if nothing else changes the variable.
bool keepsValueInShadow(const clang::VarDecl &Var, const Facts &F);

} // namespace cusym

#endif
