// Tells whether a pragma changes how the code after it is read.
#ifndef CUSYM_DRIVER_PRAGMAS_H
#define CUSYM_DRIVER_PRAGMAS_H

#include "llvm/ADT/StringRef.h"

namespace cusym {

/// The rest of the line of the pragma at \p Start, from its name on, with no
/// vendor before that.
llvm::StringRef pragmaAt(const char *Start);

/// Whether \p Pragma is only about its own file, a statement, messages or the
/// code to generate.
bool isHarmlessPragma(llvm::StringRef Pragma);

/// Follows "#pragma pack".
class Packing {
public:
  /// Says whether \p Pragma is one.
  bool read(llvm::StringRef Pragma);
  bool isDefault() const { return Pushes == 0 && !IsSet; }

private:
  int Pushes = 0;
  bool IsSet = false;
};

} // namespace cusym

#endif
