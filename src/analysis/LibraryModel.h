// What functions from system headers do with their arguments, judged by name
// and signature.
#ifndef CUSYM_ANALYSIS_LIBRARYMODEL_H
#define CUSYM_ANALYSIS_LIBRARYMODEL_H

#include "cusym/Flow.h"

namespace cusym {

struct LibraryEffect {
  std::optional<Fate::Kind> Ends;
  /// Whether the result may point or refer to the same object.
  bool Returns = false;
  /// Whether the function may store the address where it cannot be followed.
  bool Stores = false;
};

/// The effect of passing \p Argument, which is a pointer to the object if
/// \p ByPointer and the object itself otherwise.
LibraryEffect libraryEffect(const Call &C, const Node &Argument,
                            bool ByPointer);

/// The name of the standard library class \p Type, or nothing.
llvm::StringRef standardClass(clang::QualType Type);

/// The constructor and destructor of the user's class that the standard
/// container or smart pointer in \p C is known to run.
llvm::SmallVector<const clang::CXXMethodDecl *, 2>
elementFunctions(const Call &C);

/// Whether \p C returns its argument as it is, as std::move does.
bool isIdentity(const Call &C);

/// Whether \p C is a launch, or a call to a library that works on the GPU.
bool mayLaunch(const Call &C);

/// Whether the library call \p C runs the functions it is given on the host.
bool callsFunctorsOnHost(const Call &C);

} // namespace cusym

#endif
