// Guesses from types and spelling whether a copy moves the bytes meant.
#ifndef CUSYM_ANALYSIS_SUSPICION_H
#define CUSYM_ANALYSIS_SUSPICION_H

#include "cusym/Analysis.h"

namespace cusym {

/// What is amiss with \p SC, a copy with a buffer and a count, whose symbol is
/// \p Key.
std::optional<Mistake> suspicionOf(const SymbolCall &SC, const AccessPath &Key,
                                   const CodeIndex &Index);

} // namespace cusym

#endif
