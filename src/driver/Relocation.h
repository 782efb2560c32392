// Lets what was worked out for a checkout serve for a copy of it elsewhere.
#ifndef CUSYM_DRIVER_RELOCATION_H
#define CUSYM_DRIVER_RELOCATION_H

#include "llvm/ADT/ArrayRef.h"
#include "llvm/ADT/StringRef.h"
#include <string>

namespace cusym {

/// Each folder of From has become the one at the same position of To.
struct Relocation {
  llvm::ArrayRef<std::string> From, To;

  bool movesNothing() const { return From == To; }
  /// \p Text with each path that begins with one of the old folders made to
  /// begin with the new one, wherever in the text it stands.
  std::string operator()(llvm::StringRef Text) const;
};

} // namespace cusym

#endif
