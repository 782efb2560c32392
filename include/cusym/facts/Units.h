// Whether a number counts elements or bytes, to judge by its other uses.
//
//   std::vector<int> hits(count);                       elements
//   cudaMemcpyFromSymbol(hits.data(), found, count);    so this is not bytes
#ifndef CUSYM_FACTS_UNITS_H
#define CUSYM_FACTS_UNITS_H

#include "cusym/facts/Facts.h"

namespace cusym {

/// A place where the variable or the member that \p Number names counts the
/// elements of an array like \p Array. Null if there is none, or if any use
/// suggests bytes.
const Node *useAsElements(const Node &Number, clang::QualType Array,
                          const Facts &F);

} // namespace cusym

#endif
